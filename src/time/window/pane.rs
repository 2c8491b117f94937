//! Panes that can be stored.

use crate::base::counter::Counter;
use crate::base::error::Result;
use crate::base::pane::{ConstPane, Pane};
use crate::bitmap::BitmapIn;
use crate::block_bloom::{Block, BlockBloomFilterIn, BlockScheme};
use crate::bloom::BloomFilterIn;
use crate::count_min::CountMinIn;
use crate::cuckoo::CuckooFilterIn;
use crate::exa_log_log::ExaLogLogIn;
use crate::hash::NativeScheme;
use crate::histogram::HistogramIn;
use crate::hll::{HyperLogLogIn, RegisterScheme};
use crate::keys::fingerprint::{Fingerprint, SLOTS};
use crate::keys::stored_key::StoredKey;
use crate::spread::{self, SpreadIn};
use crate::storage::{Dimension, Grid, StorageMut};
use crate::t_digest::{self, TDigestIn};
use crate::top_k::{self, TopKIn};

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

macro_rules! panes {
    ($([$($generics:tt)*] $sketch:ty;)*) => {$(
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
    [S: StorageMut<Cell = u8>] BitmapIn<S>;
    [S: StorageMut<Cell = Block>, H: BlockScheme] BlockBloomFilterIn<S, H>;
    [S: StorageMut<Cell = u8>, N: Dimension, H: NativeScheme] BloomFilterIn<S, N, H>;
    [C: Counter, S: Grid<Cell = C> + StorageMut, H: NativeScheme] CountMinIn<S, H>;
    [F: Fingerprint, S: StorageMut<Cell = [F; SLOTS]>, H: NativeScheme] CuckooFilterIn<S, H>;
    [S: StorageMut<Cell = u32>, H: NativeScheme] ExaLogLogIn<S, H>;
    [C: Counter, S: StorageMut<Cell = C>, P: Dimension] HistogramIn<S, P>;
    [S: StorageMut<Cell = u8>, H: RegisterScheme] HyperLogLogIn<S, H>;
    [K: StoredKey, const R: usize, S: StorageMut<Cell = spread::Bucket<K, R>>, H: NativeScheme] SpreadIn<S, H>;
    [S: StorageMut<Cell = t_digest::Slot>] TDigestIn<S>;
    [K: StoredKey, C: Counter, S: StorageMut<Cell = top_k::Bucket<K, C>>, H: NativeScheme] TopKIn<S, H>;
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
