//! Encoding and decoding: the fingerprint width, and the slots. The keys are counted afresh.

use super::bucket::Bucket;
use super::layout::check_size;
use super::{CuckooFilter, CuckooFilterIn};
use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::hash::{ConstScheme, NativeScheme};
use crate::keys::fingerprint::{Fingerprint, SLOTS};
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Writer};

impl<F: Fingerprint, S: Storage<Cell = [F; SLOTS]>, H: NativeScheme> CuckooFilterIn<S, H> {
    /// Writes the filter at the start of `buffer`, and returns the length.
    ///
    /// # Errors
    /// If `buffer` is shorter than [`encoded_len`](Self::encoded_len).
    pub fn encode(&self, buffer: &mut [u8]) -> Result<usize> {
        wire::encode(self, buffer)
    }

    /// The length that [`encode`](Self::encode) writes.
    pub fn encoded_len(&self) -> usize {
        wire::encoded_len(self)
    }

    /// The encoding, in a new vector.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> alloc::vec::Vec<u8> {
        wire::to_bytes(self)
    }
}

impl<F: Fingerprint, S: StorageMut<Cell = [F; SLOTS]>, H: NativeScheme> CuckooFilterIn<S, H> {
    /// Replaces the contents with an encoded filter's, in place.
    ///
    /// # Errors
    /// Unless `bytes` are one intact filter of this size, fingerprint type, scheme and seed.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        let buckets = open(bytes, self.identity())?;
        ensure_same("buckets", self.buckets(), buckets.len())?;
        self.store(buckets);
        Ok(())
    }

    fn store(&mut self, buckets: impl Iterator<Item = Bucket<F>>) {
        self.len = 0;
        for (slots, bucket) in self.buckets.cells_mut().iter_mut().zip(buckets) {
            *slots = F::unpack(bucket.word());
            self.len += bucket.prints().count() as u32;
        }
    }
}

impl<const BUCKETS: usize, F: Fingerprint, H: NativeScheme> CuckooFilter<BUCKETS, F, H> {
    /// A buffer of this length holds any encoding of this type.
    pub const MAX_ENCODED_LEN: usize = wire::framed_len(1 + size_of::<[[F; SLOTS]; BUCKETS]>());
}

impl<const BUCKETS: usize, F: Fingerprint, H: NativeScheme + ConstScheme>
    CuckooFilter<BUCKETS, F, H>
{
    /// The filter that `bytes` hold.
    ///
    /// # Errors
    /// As [`decode_from`](Self::decode_from), which suits a filter too large for the stack.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut filter = Self::new();
        filter.decode_from(bytes)?;
        Ok(filter)
    }
}

#[cfg(feature = "alloc")]
impl<F: Fingerprint> super::HeapCuckooFilter<F> {
    /// The filter that `bytes` hold, at whatever size it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact filter of this fingerprint type, scheme and seed.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_with_scheme(bytes, crate::hash::Standard)
    }
}

#[cfg(feature = "alloc")]
impl<F: Fingerprint, H: NativeScheme> super::HeapCuckooFilter<F, H> {
    /// As `decode`, for a filter that was filled under `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        let buckets = open(bytes, Identity::new(Family::Cuckoo, &scheme))?;
        let mut filter = Self::with_scheme(buckets.len(), scheme)?;
        filter.store(buckets);
        Ok(filter)
    }
}

impl<F: Fingerprint, S: Storage<Cell = [F; SLOTS]>, H: NativeScheme> Encode
    for CuckooFilterIn<S, H>
{
    fn identity(&self) -> Identity {
        Identity::new(Family::Cuckoo, &self.scheme)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.byte(F::BITS as u8);
        for slots in self.slots() {
            out.bytes(&F::pack(*slots).to_le_bytes()[..size_of_val(slots)]);
        }
    }
}

/// Returns the buckets, having checked all of them.
fn open<F: Fingerprint>(
    bytes: &[u8],
    identity: Identity,
) -> Result<impl ExactSizeIterator<Item = Bucket<F>>> {
    let mut body = wire::open(bytes, identity)?;
    ensure_same("bits a fingerprint", F::BITS, body.byte()?.into())?;
    let chunks = body
        .bytes(body.remaining())?
        .chunks_exact(size_of::<[F; SLOTS]>());
    ensure(chunks.remainder().is_empty(), Error::Truncated)?;
    check_size(chunks.len())?;
    let buckets = chunks.map(|chunk| {
        let last_first = chunk.iter().rev();
        Bucket::from_word(last_first.fold(0, |word, &byte| word << 8 | u64::from(byte)))
    });
    let gap = Error::Malformed("a vacant slot comes before a filled one");
    ensure(!buckets.clone().any(Bucket::has_gap), gap)?;
    Ok(buckets)
}
