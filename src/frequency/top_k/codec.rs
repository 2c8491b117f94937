//! Encoding and decoding. Tags are not stored: each key is hashed again, and must land where it is.

use super::bucket::{Bucket, FILTER_CELLS, SLOTS};
use super::construct::check_size;
use super::sketch::place;
use super::{TopK, TopKIn};
use crate::base::counter::Counter;
use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::hash::{ConstScheme, NativeScheme};
use crate::keys::stored_key::{StoredKey, read_fitting};
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Reader, Writer, varint_len};

/// Set beside a bucket's key count when one value stands for its whole filter.
const LEVEL_FILTER: u8 = 0x10;

/// The zeros that follow `buckets` buckets of `written` bytes. An empty bucket takes two bytes here
/// and hundreds in memory, so without them a short input could ask for gigabytes.
const fn padding(buckets: usize, written: usize) -> usize {
    (8 * buckets.saturating_sub(1024)).saturating_sub(written)
}

impl<K: StoredKey, C: Counter, S: Storage<Cell = Bucket<K, C>>, H: NativeScheme> TopKIn<S, H> {
    /// Writes the sketch at the start of `buffer`, and returns the length.
    /// [`truncate`](Self::truncate) makes it much shorter.
    ///
    /// # Errors
    /// If `buffer` is shorter than [`encoded_len`](Self::encoded_len).
    pub fn encode(&self, buffer: &mut [u8]) -> Result<usize> {
        wire::encode(self, buffer)
    }

    /// The length that [`encode`](Self::encode) would write now.
    pub fn encoded_len(&self) -> usize {
        wire::encoded_len(self)
    }

    /// The encoding, in a new vector.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> alloc::vec::Vec<u8> {
        wire::to_bytes(self)
    }
}

impl<K: StoredKey, C: Counter, S: StorageMut<Cell = Bucket<K, C>>, H: NativeScheme> TopKIn<S, H> {
    /// Replaces the contents with an encoded sketch's, in place. Its counters may have been of
    /// another type, and its keys of another type of the same kind ([`StoredKey`]).
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of this size, scheme and seed, whose keys and counts
    /// fit in `K` and `C`.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        let (len, body) = open::<K, C>(bytes, &self.scheme)?;
        ensure_same("buckets", self.buckets(), len)?;
        self.clear();
        read_buckets(body, len, &self.scheme, self.buckets.cells_mut())
    }
}

impl<K: StoredKey, const BUCKETS: usize, C: Counter, H: NativeScheme> TopK<K, BUCKETS, C, H> {
    /// A buffer of this length holds any encoding of this type. With `String` or `Vec` keys there
    /// is no such length, and this is `usize::MAX`.
    pub const MAX_ENCODED_LEN: usize = {
        let counters = 1 + (2 * SLOTS + FILTER_CELLS) * C::MAX_ENCODED_LEN;
        let bucket = K::MAX_ENCODED_LEN
            .saturating_mul(SLOTS)
            .saturating_add(counters);
        let shape = varint_len(K::KIND) + varint_len(BUCKETS as u64);
        wire::framed_len(bucket.saturating_mul(BUCKETS).saturating_add(shape))
    };
}

impl<K: StoredKey, const BUCKETS: usize, C: Counter, H: NativeScheme + ConstScheme>
    TopK<K, BUCKETS, C, H>
{
    /// The sketch that `bytes` hold.
    ///
    /// # Errors
    /// As [`decode_from`](Self::decode_from), which suits a sketch too large for the stack.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut sketch = Self::new();
        sketch.decode_from(bytes)?;
        Ok(sketch)
    }
}

#[cfg(feature = "alloc")]
impl<K: StoredKey, C: Counter> super::HeapTopK<K, C> {
    /// The sketch that `bytes` hold, at whatever size it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of this scheme and seed, whose keys and counts fit in
    /// `K` and `C`.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_with_scheme(bytes, crate::hash::Standard)
    }
}

#[cfg(feature = "alloc")]
impl<K: StoredKey, C: Counter, H: NativeScheme> super::HeapTopK<K, C, H> {
    /// As `decode`, for a sketch that was filled under `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        let (len, body) = open::<K, C>(bytes, &scheme)?;
        let mut sketch = Self::with_scheme(len, scheme)?;
        read_buckets(body, len, &scheme, &mut sketch.buckets)?;
        Ok(sketch)
    }
}

impl<K: StoredKey, C: Counter, S: Storage<Cell = Bucket<K, C>>, H: NativeScheme> Encode
    for TopKIn<S, H>
{
    fn identity(&self) -> Identity {
        Identity::new(Family::TopK, &self.scheme)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.varint(K::KIND);
        out.size(self.buckets());
        let start = out.len();
        for bucket in self.buckets.cells() {
            let most = bucket.unlisted_upper();
            let level = bucket.filter().iter().all(|&cell| cell == most);
            out.byte(bucket.len() as u8 | if level { LEVEL_FILTER } else { 0 });
            for slot in 0..bucket.len().min(SLOTS) {
                bucket.keys[slot].write_key(out);
                // Saturation goes with the upper bound, so a wider counter keeps the true lower one.
                let saturated = bucket.upper(slot) == C::MAX;
                out.varint(bucket.counts[slot].into());
                out.counter(if saturated {
                    C::MAX
                } else {
                    bucket.missed[slot]
                });
            }
            let cells = bucket
                .filter()
                .iter()
                .take(if level { 1 } else { FILTER_CELLS });
            cells.for_each(|&cell| out.counter(cell));
        }
        out.zeros(padding(self.buckets(), out.len() - start));
    }
}

/// Returns the bucket count and the buckets, having checked all of them.
fn open<'a, K: StoredKey, C: Counter>(
    bytes: &'a [u8],
    scheme: &impl NativeScheme,
) -> Result<(usize, Reader<'a>)> {
    let mut body = wire::open(bytes, Identity::new(Family::TopK, scheme))?;
    ensure(body.varint()? == K::KIND, Error::KeyTypeMismatch)?;
    let len = body.size()?;
    check_size(len)?;
    read_buckets::<K, C>(body.clone(), len, scheme, &mut [])?;
    Ok((len, body))
}

/// Checks `len` buckets, and stores them in `target`, which is cleared or else has no length.
fn read_buckets<K: StoredKey, C: Counter>(
    mut body: Reader<'_>,
    len: usize,
    scheme: &impl NativeScheme,
    target: &mut [Bucket<K, C>],
) -> Result<()> {
    let whole = body.remaining();
    for index in 0..len {
        let mut bucket = target.get_mut(index);
        let form = body.byte()?;
        let listed = usize::from(form & !LEVEL_FILTER);
        ensure(
            listed <= SLOTS,
            Error::Malformed("a bucket has too many keys"),
        )?;
        let mut seen = [None; SLOTS];
        for slot in 0..listed {
            let key = read_fitting::<K>(&mut body)?;
            let count = C::try_from(body.varint()?).map_err(|_| Error::Overflow)?;
            let missed: C = body.counter()?;
            // The two may each fit in a narrower counter that their sum does not.
            ensure(missed == C::MAX || count < missed.room(), Error::Overflow)?;
            let (home, tag) = place::<K>(key, len, scheme);
            let possible = home == index && count != C::ZERO && !seen.contains(&Some(key));
            ensure(
                possible,
                Error::Malformed("a key is misplaced, repeated or weightless"),
            )?;
            seen[slot] = Some(key);
            if let Some(bucket) = &mut bucket {
                bucket.replace(slot, tag, count, missed).assign(key);
            }
        }
        let mut value = C::ZERO;
        for cell in 0..FILTER_CELLS {
            if cell == 0 || form & LEVEL_FILTER == 0 {
                value = body.counter()?;
            }
            if let Some(bucket) = &mut bucket {
                bucket.counts[SLOTS + cell] = value;
            }
        }
    }
    let written = whole - body.remaining();
    body.finish_padded(padding(len, written))
}
