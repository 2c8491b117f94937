//! Encoding and decoding: the hash count, and the bits as they are.

use super::layout::Layout;
use super::{BloomFilter, BloomFilterIn};
use crate::base::error::Result;
use crate::hash::{ConstScheme, NativeScheme};
use crate::storage::{Dimension, Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Writer};

impl<S: Storage<Cell = u8>, N: Dimension, H: NativeScheme> BloomFilterIn<S, N, H> {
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

impl<S: StorageMut<Cell = u8>, N: Dimension, H: NativeScheme> BloomFilterIn<S, N, H> {
    /// Replaces the contents with an encoded filter's, in place.
    ///
    /// # Errors
    /// Unless `bytes` are one intact filter of this size, hash count, scheme and seed.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        let (layout, bits) = open(bytes, &self.scheme)?;
        self.layout().ensure_same(layout)?;
        wire::copy_into(self.bytes.cells_mut(), bits)
    }
}

impl<const BYTES: usize, const HASHES: usize, H: NativeScheme> BloomFilter<BYTES, HASHES, H> {
    /// A buffer of this length holds any encoding of this type.
    pub const MAX_ENCODED_LEN: usize = wire::framed_len(1 + BYTES);
}

impl<const BYTES: usize, const HASHES: usize, H: NativeScheme + ConstScheme>
    BloomFilter<BYTES, HASHES, H>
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
impl super::HeapBloomFilter {
    /// The filter that `bytes` hold, at whatever size it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact filter of this scheme and seed.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_with_scheme(bytes, crate::hash::Standard)
    }
}

#[cfg(feature = "alloc")]
impl<H: NativeScheme> super::HeapBloomFilter<H> {
    /// As `decode`, for a filter that was filled under `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        let (layout, bits) = open(bytes, &scheme)?;
        let mut filter = Self::with_scheme(bits.len(), layout.hashes as usize, scheme)?;
        wire::copy_into(&mut filter.bytes, bits)?;
        Ok(filter)
    }
}

impl<S: Storage<Cell = u8>, N: Dimension, H: NativeScheme> Encode for BloomFilterIn<S, N, H> {
    fn identity(&self) -> Identity {
        Identity::new(Family::Bloom, &self.scheme)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.size(self.hashes());
        out.bytes(self.as_bytes());
    }
}

/// Returns the layout and the bits.
fn open<'a>(bytes: &'a [u8], scheme: &impl NativeScheme) -> Result<(Layout, &'a [u8])> {
    let mut body = wire::open(bytes, Identity::new(Family::Bloom, scheme))?;
    let hashes = body.size()?;
    let bits = body.bytes(body.remaining())?;
    Ok((Layout::new(bits.len(), hashes)?, bits))
}
