//! Encoding and decoding. Only the centroids are written; their ranges are worked out again.

use super::centroid::MAX_COUNT;
use super::construct::check_size;
use super::{Centroid, Slot, TDigest, TDigestIn};
use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Reader, Writer};

const IDENTITY: Identity = Identity::unhashed(Family::TDigest);

impl<S: Storage<Cell = Slot>> TDigestIn<S> {
    /// Writes the digest at the start of `buffer`, and returns the length: about ten bytes a centroid.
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

impl<S: StorageMut<Cell = Slot>> TDigestIn<S> {
    /// Replaces the contents with an encoded digest's, in place.
    ///
    /// # Errors
    /// Unless `bytes` are one intact digest of this capacity.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        let (capacity, body) = open(bytes)?;
        ensure_same("slots", self.capacity(), capacity)?;
        self.store(body)
    }

    fn store(&mut self, mut body: Reader<'_>) -> Result<()> {
        self.clear();
        let mut previous = None;
        for slot in self.slots.cells_mut() {
            let Some(centroid) = read_centroid(&mut body)? else {
                break;
            };
            *slot = match previous.replace(centroid) {
                Some(below) => Slot::above(below, centroid),
                None => Slot::new(Slot::LOWEST, centroid),
            };
            self.count += centroid.weight();
            self.len += 1;
        }
        Ok(())
    }
}

impl<const SLOTS: usize> TDigest<SLOTS> {
    /// A buffer of this length holds any encoding of this type.
    pub const MAX_ENCODED_LEN: usize = wire::framed_len(
        wire::varint_len(SLOTS as u64) + SLOTS * (size_of::<f64>() + wire::MAX_VARINT_LEN),
    );

    /// The digest that `bytes` hold.
    ///
    /// # Errors
    /// As [`decode_from`](Self::decode_from), which suits a digest too large for the stack.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut digest = Self::new();
        digest.decode_from(bytes)?;
        Ok(digest)
    }
}

#[cfg(feature = "alloc")]
impl super::HeapTDigest {
    /// The digest that `bytes` hold, at whatever capacity it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact digest.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (capacity, body) = open(bytes)?;
        let mut digest = Self::new(capacity)?;
        digest.store(body)?;
        Ok(digest)
    }
}

impl<S: Storage<Cell = Slot>> Encode for TDigestIn<S> {
    fn identity(&self) -> Identity {
        IDENTITY
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.size(self.capacity());
        for centroid in self.centroids() {
            out.bytes(&centroid.mean().to_le_bytes());
            out.varint(centroid.weight() << 1 | u64::from(centroid.is_exact()));
        }
    }
}

/// Returns the capacity and the centroids, having checked all of them.
fn open(bytes: &[u8]) -> Result<(usize, Reader<'_>)> {
    let mut body = wire::open(bytes, IDENTITY)?;
    let capacity = body.size()?;
    check_size(capacity)?;

    let inexact_end = Error::Malformed("the first or the last centroid is not exact");
    let mut trial = body.clone();
    let (mut previous, mut len, mut count) = (None::<Centroid>, 0, 0);
    while let Some(centroid) = read_centroid(&mut trial)? {
        match previous.replace(centroid) {
            Some(below) => ensure(
                below.mean() <= centroid.mean(),
                Error::Malformed("the means are out of order"),
            ),
            None => ensure(centroid.is_exact(), inexact_end),
        }?;
        len += 1;
        count += centroid.weight();
        ensure(count <= MAX_COUNT, Error::Overflow)?;
    }
    ensure(previous.is_none_or(Centroid::is_exact), inexact_end)?;
    ensure(
        len <= capacity,
        Error::Malformed("there are more centroids than slots"),
    )?;
    Ok((capacity, body))
}

/// The next centroid, or `None` at the end of the body.
fn read_centroid(body: &mut Reader<'_>) -> Result<Option<Centroid>> {
    if body.remaining() == 0 {
        return Ok(None);
    }
    let (mean, code) = (f64::from_le_bytes(body.array()?), body.varint()?);
    let (weight, exact) = (code >> 1, code & 1 == 1);
    ensure(
        mean.is_finite(),
        Error::Malformed("a mean is NaN or infinite"),
    )?;
    ensure(weight > 0, Error::Malformed("a weight is zero"))?;
    Ok(Some(Centroid::new(mean, weight, exact)))
}
