//! What a window needs of a sketch, and the families that have it.

use crate::bitmap::{Bitmap, BitmapIn};
use crate::block_bloom::{Block, BlockBloomFilter, BlockBloomFilterIn, BlockScheme};
use crate::bloom::{BloomFilter, BloomFilterIn};
use crate::count_min::{CountMin, CountMinIn};
use crate::counter::Counter;
use crate::cuckoo::{CuckooFilter, CuckooFilterIn};
use crate::error::{Error, Result, ensure};
use crate::exa_log_log::{ExaLogLog, ExaLogLogIn};
use crate::fingerprint::{Fingerprint, SLOTS};
use crate::hash::{ConstScheme, NativeScheme};
use crate::histogram::{Histogram, HistogramIn};
use crate::hll::{HyperLogLog, HyperLogLogIn, RegisterScheme};
use crate::spread::{self, Spread, SpreadIn};
use crate::storage::{Dimension, Grid, StorageMut};
use crate::stored_key::StoredKey;
use crate::t_digest::{self, TDigest, TDigestIn};
use crate::top_k::{self, TopK, TopKIn};

/// A summary that a window can hold. Every form of every mergeable sketch is one.
///
/// Implement it to keep several sketches, or plain counters, on one clock:
///
/// ```
/// use sketchlet::window::{ConstPane, Pane};
/// use sketchlet::{HyperLogLog, Result, Window};
///
/// #[derive(Clone)]
/// struct Traffic {
///     requests: u64,
///     users: HyperLogLog<256>,
/// }
///
/// impl Pane for Traffic {
///     fn clear(&mut self) {
///         *self = Self::EMPTY;
///     }
///
///     fn merge(&mut self, other: &Self) -> Result<()> {
///         self.users.merge(&other.users)?;
///         self.requests += other.requests;
///         Ok(())
///     }
/// }
///
/// impl ConstPane for Traffic {
///     const EMPTY: Self = Self { requests: 0, users: HyperLogLog::new() };
/// }
///
/// let mut traffic = Window::<Traffic, 6, 10>::new();
/// traffic.at(3)?.requests += 1;
/// traffic.at(42)?.requests += 1;
/// assert_eq!(traffic.view(42).merged()?.requests, 2);
/// # Ok::<(), sketchlet::Error>(())
/// ```
pub trait Pane {
    /// Forgets every event.
    fn clear(&mut self);

    /// Takes in the events of `other`.
    ///
    /// # Errors
    /// If the two do not go together, or the events do not fit.
    fn merge(&mut self, other: &Self) -> Result<()>;

    /// Checks that `other` has this pane's size and seed. A window asks before it changes anything.
    /// Write it if those are not fixed by the type, by asking each of your sketches.
    ///
    /// # Errors
    /// If they differ.
    fn check_alike(&self, _other: &Self) -> Result<()> {
        Ok(())
    }

    /// Takes in the events of all `others`. A sketch that refuses is left as it was. So is a pane of
    /// yours, if [`check_alike`](Self::check_alike) foresees its refusals; if it can also fill up,
    /// write this method too.
    ///
    /// # Errors
    /// As [`merge`](Self::merge).
    fn merge_all<'a>(&mut self, mut others: impl Iterator<Item = &'a Self> + Clone) -> Result<()>
    where
        Self: 'a,
    {
        others
            .clone()
            .try_for_each(|other| self.check_alike(other))?;
        others.try_for_each(|other| self.merge(other))
    }
}

/// A [`Pane`] that its type alone determines, so that a window can be built with `new()`.
pub trait ConstPane: Pane {
    /// A pane with nothing in it.
    const EMPTY: Self;
}

/// A [`Pane`] that is written as one sketch in this crate's format, so that its window can be too.
pub trait EncodablePane: Pane {
    /// Writes the pane at the start of `buffer`, and returns the length.
    ///
    /// # Errors
    /// If `buffer` is shorter than [`encoded_len`](Self::encoded_len).
    fn encode(&self, buffer: &mut [u8]) -> Result<usize>;

    /// The length that [`encode`](Self::encode) would write now.
    fn encoded_len(&self) -> usize;

    /// Replaces the contents with an encoded pane's.
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of this shape.
    fn decode_from(&mut self, bytes: &[u8]) -> Result<()>;
}

/// A [`Pane`] that its encoding alone determines, so that a heap window of it has `decode`.
pub trait DecodablePane: Pane + Sized {
    /// The pane that `bytes` hold.
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of this type.
    fn decode(bytes: &[u8]) -> Result<Self>;
}

impl<P: ConstPane + EncodablePane> DecodablePane for P {
    fn decode(bytes: &[u8]) -> Result<Self> {
        let mut pane = Self::EMPTY;
        pane.decode_from(bytes).map(|()| pane)
    }
}

/// Passes each method on to the sketch's own of that name. Two sketches are alike if they agree on
/// the `size`, and on the `seed` if they have one.
macro_rules! panes {
    ($(
        [$($generics:tt)*] $sketch:ty, size: $size:expr $(, seed: $seed:ident)? $(, { $($own:tt)* })?;
    )*) => {$(
        impl<$($generics)*> Pane for $sketch {
            $($($own)*)?

            fn check_alike(&self, other: &Self) -> Result<()> {
                $(ensure(self.$seed() == other.$seed(), Error::SeedMismatch)?;)?
                let [ours, theirs] = [self, other].map($size);
                ensure(ours == theirs, Error::SizeMismatch)
            }

            fn clear(&mut self) {
                Self::clear(self);
            }

            fn merge(&mut self, other: &Self) -> Result<()> {
                Self::merge(self, other)
            }
        }

        impl<$($generics)*> EncodablePane for $sketch {
            fn encode(&self, buffer: &mut [u8]) -> Result<usize> {
                Self::encode(self, buffer)
            }

            fn encoded_len(&self) -> usize {
                Self::encoded_len(self)
            }

            fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
                Self::decode_from(self, bytes)
            }
        }
    )*};
}
panes! {
    [S: StorageMut<Cell = u8>] BitmapIn<S>,
        size: |bitmap| bitmap.as_bytes().len();
    [S: StorageMut<Cell = Block>, H: BlockScheme] BlockBloomFilterIn<S, H>,
        size: Self::blocks, seed: scheme;
    [S: StorageMut<Cell = u8>, N: Dimension, H: NativeScheme] BloomFilterIn<S, N, H>,
        size: Self::layout, seed: scheme;
    [C: Counter, S: Grid<Cell = C> + StorageMut, H: NativeScheme] CountMinIn<S, H>,
        size: Self::layout, seed: scheme;
    [F: Fingerprint, S: StorageMut<Cell = [F; SLOTS]>, H: NativeScheme] CuckooFilterIn<S, H>,
        size: Self::buckets, seed: scheme, {
            fn merge_all<'a>(&mut self, others: impl Iterator<Item = &'a Self> + Clone) -> Result<()>
            where
                Self: 'a,
            {
                self.merge_each(others)
            }
        };
    [S: StorageMut<Cell = u32>, H: NativeScheme] ExaLogLogIn<S, H>,
        size: |sketch| sketch.registers().len(), seed: scheme;
    [C: Counter, S: StorageMut<Cell = C>, P: Dimension] HistogramIn<S, P>,
        size: Self::layout;
    [S: StorageMut<Cell = u8>, H: RegisterScheme] HyperLogLogIn<S, H>,
        size: |sketch| sketch.registers().len(), seed: scheme;
    [K: StoredKey, const R: usize, S: StorageMut<Cell = spread::Bucket<K, R>>, H: NativeScheme] SpreadIn<S, H>,
        size: Self::buckets, seed: scheme;
    [S: StorageMut<Cell = t_digest::Slot>] TDigestIn<S>,
        size: Self::capacity, {
            // Digests of any sizes merge, up to a count of 2^63 - 1.
            fn merge_all<'a>(&mut self, mut others: impl Iterator<Item = &'a Self> + Clone) -> Result<()>
            where
                Self: 'a,
            {
                let count = others.clone().map(Self::count).fold(self.count(), u64::saturating_add);
                ensure(i64::try_from(count).is_ok(), Error::Overflow)?;
                others.try_for_each(|other| self.merge(other))
            }
        };
    [K: StoredKey, C: Counter, S: StorageMut<Cell = top_k::Bucket<K, C>>, H: NativeScheme] TopKIn<S, H>,
        size: Self::buckets, seed: scheme, {
            fn merge_all<'a>(&mut self, mut others: impl Iterator<Item = &'a Self> + Clone) -> Result<()>
            where
                Self: 'a,
            {
                others.clone().try_for_each(|other| self.check_alike(other))?;
                self.check_room(others.clone())?;
                others.try_for_each(|other| self.merge(other))
            }
        };
}

macro_rules! const_panes {
    ($([$($generics:tt)*] $sketch:ty;)*) => {$(
        impl<$($generics)*> ConstPane for $sketch {
            const EMPTY: Self = Self::new();
        }
    )*};
}
const_panes! {
    [const N: usize] Bitmap<N>;
    [const N: usize, H: BlockScheme + ConstScheme] BlockBloomFilter<N, H>;
    [const N: usize, const K: usize, H: NativeScheme + ConstScheme] BloomFilter<N, K, H>;
    [const W: usize, const D: usize, C: Counter, H: NativeScheme + ConstScheme] CountMin<W, D, C, H>;
    [const N: usize, F: Fingerprint, H: NativeScheme + ConstScheme] CuckooFilter<N, F, H>;
    [const N: usize, H: NativeScheme + ConstScheme] ExaLogLog<N, H>;
    [const N: usize, const P: usize, C: Counter] Histogram<N, P, C>;
    [const N: usize, H: RegisterScheme + ConstScheme] HyperLogLog<N, H>;
    [K: StoredKey, const N: usize, const R: usize, H: NativeScheme + ConstScheme] Spread<K, N, R, H>;
    [const N: usize] TDigest<N>;
    [K: StoredKey, const N: usize, C: Counter, H: NativeScheme + ConstScheme] TopK<K, N, C, H>;
}

macro_rules! heap_panes {
    ($([$($generics:tt)*] $sketch:ty;)*) => {$(
        #[cfg(feature = "alloc")]
        impl<$($generics)*> DecodablePane for $sketch {
            fn decode(bytes: &[u8]) -> Result<Self> {
                Self::decode(bytes)
            }
        }
    )*};
}
heap_panes! {
    [] crate::HeapBitmap;
    [] crate::HeapBlockBloomFilter;
    [] crate::HeapBloomFilter;
    [C: Counter] crate::HeapCountMin<C>;
    [F: Fingerprint] crate::HeapCuckooFilter<F>;
    [] crate::HeapExaLogLog;
    [C: Counter] crate::HeapHistogram<C>;
    [] crate::HeapHyperLogLog;
    [K: StoredKey, const R: usize] crate::HeapSpread<K, R>;
    [] crate::HeapTDigest;
    [K: StoredKey, C: Counter] crate::HeapTopK<K, C>;
}
