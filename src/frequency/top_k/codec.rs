//! Encoding and decoding. Tags are not stored: each key is hashed again, and must land where it is.

use super::bucket::{Bucket, FILTER_CELLS, SLOTS};
use super::construct::check_size;
use super::sketch::place;
use super::{TopK, TopKIn};
use crate::base::counter::Counter;
use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::hash::NativeScheme;
use crate::keys::stored_key::StoredKey;
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Decode, Encode, Family, Identity, Sink, Source, varint_len};

/// Set beside a bucket's key count when one value stands for its whole filter.
const LEVEL_FILTER: u8 = 0x10;

/// The zeros that follow `buckets` buckets of `written` bytes. An empty bucket takes two bytes here
/// and hundreds in memory, so without them a short input could ask for gigabytes.
const fn padding(buckets: usize, written: usize) -> usize {
    (8 * buckets.saturating_sub(1024)).saturating_sub(written)
}

wire::methods!(TopKIn<S, H>);

impl<K: StoredKey, const BUCKETS: usize, C: Counter, H: NativeScheme> TopK<K, BUCKETS, C, H> {
    wire::inline_items!({
        let counters = 1 + (2 * SLOTS + FILTER_CELLS) * C::MAX_ENCODED_LEN;
        let bucket = K::MAX_ENCODED_LEN
            .saturating_mul(SLOTS)
            .saturating_add(counters);
        let shape = varint_len(K::KIND) + varint_len(BUCKETS as u64);
        bucket.saturating_mul(BUCKETS).saturating_add(shape)
    });
}

impl<K: StoredKey, C: Counter, S: Storage<Cell = Bucket<K, C>>, H: NativeScheme> Encode
    for TopKIn<S, H>
{
    fn identity(&self) -> Identity {
        Identity::new(Family::TopK, &self.scheme)
    }

    /// [`truncate`](TopKIn::truncate) makes it much shorter.
    fn write_body(&self, out: &mut impl Sink) {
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

impl<K: StoredKey, C: Counter, S: StorageMut<Cell = Bucket<K, C>>, H: NativeScheme> Decode
    for TopKIn<S, H>
{
    /// The encoding has to have as many buckets, and keys and counts that fit in `K` and `C`. Its
    /// counters may have been of another type, and its keys of the same kind ([`StoredKey`]).
    fn read_body(&mut self, body: &mut impl Source) -> Result<()> {
        let len = self.buckets();
        ensure_same("buckets", len, read_len::<K>(body)?)?;
        if body.stores() {
            self.clear();
        }
        let target = body.target(self.buckets.cells_mut());
        read_buckets(body, len, &self.scheme, target)
    }

    fn discard(&mut self) {
        self.clear();
    }
}

wire::heap_methods!([K: StoredKey, C: Counter] HeapTopK<K, C>, NativeScheme,
    Family::TopK, |body, scheme| {
    let len = read_len::<K>(body)?;
    body.afford::<Bucket<K, C>>(len, padding(len, 0))?;
    let mut sketch = Self::with_scheme(len, scheme)?;
    read_buckets(body, len, &scheme, &mut sketch.buckets).map(|()| sketch)
});

fn read_len<K: StoredKey>(body: &mut impl Source) -> Result<usize> {
    ensure(body.varint()? == K::KIND, Error::KeyTypeMismatch)?;
    let len = body.size()?;
    check_size(len).map(|()| len)
}

/// Checks `len` buckets, and stores them in `target`, which is cleared or else has no length.
fn read_buckets<K: StoredKey, C: Counter>(
    body: &mut impl Source,
    len: usize,
    scheme: &impl NativeScheme,
    target: &mut [Bucket<K, C>],
) -> Result<()> {
    let whole = body.remaining();
    let (mut key, mut trial_keys) = (K::EMPTY, [K::EMPTY; SLOTS]);
    for index in 0..len {
        let mut bucket = target.get_mut(index);
        let form = body.byte()?;
        let listed = usize::from(form & !LEVEL_FILTER);
        ensure(
            listed <= SLOTS,
            Error::Malformed("a bucket has too many keys"),
        )?;
        for slot in 0..listed {
            key.read_key(body)?;
            let count = C::try_from(body.varint()?).map_err(|_| Error::Overflow)?;
            let missed: C = body.counter()?;
            // The two may each fit in a narrower counter that their sum does not.
            ensure(missed == C::MAX || count < missed.room(), Error::Overflow)?;
            let (home, tag) = place::<K>(key.as_key(), len, scheme);
            let keys = bucket
                .as_mut()
                .map_or(&mut trial_keys, |held| &mut held.keys);
            let is_new = keys.iter().take(slot).all(|earlier| *earlier != key);
            let possible = home == index && count != C::ZERO && is_new;
            ensure(
                possible,
                Error::Malformed("a key is misplaced, repeated or weightless"),
            )?;
            core::mem::swap(&mut keys[slot], &mut key);
            if let Some(bucket) = &mut bucket {
                bucket.replace(slot, tag, count, missed);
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
    body.padding(padding(len, written))
}
