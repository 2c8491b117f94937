//! Encoding and decoding: the body is the bytes as they are.

use super::{Bitmap, BitmapIn};
use crate::base::error::Result;
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Writer};

const IDENTITY: Identity = Identity::unhashed(Family::Bitmap);

impl<S: Storage<Cell = u8>> BitmapIn<S> {
    /// Writes the bitmap at the start of `buffer`, and returns the length.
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

impl<S: StorageMut<Cell = u8>> BitmapIn<S> {
    /// Replaces the contents with an encoded bitmap's, in place.
    ///
    /// # Errors
    /// Unless `bytes` are one intact bitmap of this size.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        wire::copy_into(self.bytes.cells_mut(), open(bytes)?)
    }
}

impl<const BYTES: usize> Bitmap<BYTES> {
    /// A buffer of this length holds any encoding of this type.
    pub const MAX_ENCODED_LEN: usize = wire::framed_len(BYTES);

    /// The bitmap that `bytes` hold.
    ///
    /// # Errors
    /// As [`decode_from`](Self::decode_from), which suits a bitmap too large for the stack.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut bitmap = Self::new();
        bitmap.decode_from(bytes)?;
        Ok(bitmap)
    }
}

#[cfg(feature = "alloc")]
impl super::HeapBitmap {
    /// The bitmap that `bytes` hold, at whatever size it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact bitmap.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let bits = open(bytes)?;
        let mut bitmap = Self::new(bits.len())?;
        bitmap.copy_from_bytes(bits)?;
        Ok(bitmap)
    }
}

impl<S: Storage<Cell = u8>> Encode for BitmapIn<S> {
    fn identity(&self) -> Identity {
        IDENTITY
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.bytes(self.as_bytes());
    }
}

/// Returns the bits.
fn open(bytes: &[u8]) -> Result<&[u8]> {
    let mut body = wire::open(bytes, IDENTITY)?;
    body.bytes(body.remaining())
}
