//! Encoding and decoding: the quota, the slots, and then the head.

use super::plan::Plan;
use super::{Quota, RateLimiterIn};
use crate::atomic::cell::Atomic;
use crate::base::error::{Error, Result, ensure_same};
use crate::storage::Storage;
use crate::time::gate::head::{self, Head, Stored};
use crate::time::gate::secret::{Keying, identity};
use crate::wire::{self, Encode, Family, Identity, Writer};

impl<S: Storage<Cell: Atomic<Value = u64>>, P: AsRef<Plan>, H: Keying> RateLimiterIn<S, P, H> {
    /// Writes the limiter at the start of `buffer`, and returns the length. Other threads may go on
    /// checking. The bytes hold a secret that the limiter drew, but not one that you gave it.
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

    /// Replaces what every key has spent with an encoded limiter's, in place. It takes `&self`, so
    /// that it can restore a `static`; call it before other threads check.
    ///
    /// # Errors
    /// Unless `bytes` are one intact limiter of this width, quota and scheme.
    pub fn decode_from(&self, bytes: &[u8]) -> Result<()> {
        let (quota, stored) = open(bytes, &self.keying)?;
        ensure_same("cells", self.words.cells().len(), stored.words())?;
        ensure_same("units of cost a window", self.quota().limit, quota.limit)?;
        ensure_same("ticks a window", self.quota().window, quota.window)?;
        if let Some((head, slots)) = Head::split(self.words.cells()) {
            head.restore(&stored);
            head::restore_words(slots, stored.rest);
        }
        Ok(())
    }
}

#[cfg(feature = "alloc")]
impl<H: Keying> super::HeapRateLimiter<H> {
    /// As `decode`, for a limiter that was given `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        let (quota, stored) = open(bytes, &scheme)?;
        let width = super::construct::whole_width(stored.words());
        let limiter = Self::with_scheme(width, quota, scheme)?;
        limiter.decode_from(bytes)?;
        Ok(limiter)
    }
}

impl<S: Storage<Cell: Atomic<Value = u64>>, P: AsRef<Plan>, H: Keying> Encode
    for RateLimiterIn<S, P, H>
{
    fn identity(&self) -> Identity {
        identity(Family::RateLimiter, &self.keying)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.varint(self.quota().limit.into());
        out.varint(self.quota().window);
        if let Some((head, slots)) = Head::split(self.words.cells()) {
            head::write_words(slots, out);
            head.write(out);
        }
    }
}

/// Any word is a valid slot, and holds its key for at most four windows.
fn open<'a>(bytes: &'a [u8], keying: &impl Keying) -> Result<(Quota, Stored<'a>)> {
    let mut body = wire::open(bytes, identity(Family::RateLimiter, keying))?;
    let limit = u32::try_from(body.varint()?).map_err(|_| Error::Overflow)?;
    Ok((Quota::new(limit, body.varint()?), Stored::read(body)?))
}
