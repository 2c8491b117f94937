//! Encoding and decoding: the blocks as they are.

use super::{Block, BlockBloomFilter, BlockBloomFilterIn, BlockScheme, layout};
use crate::base::error::Result;
use crate::hash::ConstScheme;
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Writer};

impl<S: Storage<Cell = Block>, H: BlockScheme> BlockBloomFilterIn<S, H> {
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

impl<S: StorageMut<Cell = Block>, H: BlockScheme> BlockBloomFilterIn<S, H> {
    /// Replaces the contents with an encoded filter's, in place.
    ///
    /// # Errors
    /// Unless `bytes` are one intact filter of this size, scheme and seed.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        self.load_bitset(open(bytes, &self.scheme)?)
    }

    /// Replaces the contents with bare little-endian blocks, if they are as many as the filter's.
    pub(crate) fn load_bitset(&mut self, bitset: &[u8]) -> Result<()> {
        layout::blocks_in(bitset)?;
        wire::copy_into(self.as_bytes_mut(), bitset)
    }
}

impl<const BLOCKS: usize, H: BlockScheme> BlockBloomFilter<BLOCKS, H> {
    /// A buffer of this length holds any encoding of this type.
    pub const MAX_ENCODED_LEN: usize = wire::framed_len(size_of::<[Block; BLOCKS]>());
}

impl<const BLOCKS: usize, H: BlockScheme + ConstScheme> BlockBloomFilter<BLOCKS, H> {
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
impl super::HeapBlockBloomFilter {
    /// The filter that `bytes` hold, at whatever size it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact filter of this scheme and seed.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_with_scheme(bytes, crate::hash::Standard)
    }
}

#[cfg(feature = "alloc")]
impl<H: BlockScheme> super::HeapBlockBloomFilter<H> {
    /// As `decode`, for a filter that was filled under `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        Self::from_bitset(open(bytes, &scheme)?, scheme)
    }

    /// The filter whose bare little-endian blocks are `bitset`.
    pub(crate) fn from_bitset(bitset: &[u8], scheme: H) -> Result<Self> {
        let mut filter = Self::with_scheme(layout::blocks_in(bitset)?, scheme)?;
        filter.load_bitset(bitset)?;
        Ok(filter)
    }
}

impl<S: Storage<Cell = Block>, H: BlockScheme> Encode for BlockBloomFilterIn<S, H> {
    fn identity(&self) -> Identity {
        Identity::new(Family::BlockBloom, &self.scheme)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.bytes(self.as_bytes());
    }
}

/// Returns the bitset.
fn open<'a>(bytes: &'a [u8], scheme: &impl BlockScheme) -> Result<&'a [u8]> {
    let mut body = wire::open(bytes, Identity::new(Family::BlockBloom, scheme))?;
    body.bytes(body.remaining())
}
