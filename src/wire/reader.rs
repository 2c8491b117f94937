//! Reads from bytes that are not trusted.

use crate::base::counter::Counter;
use crate::base::error::{Error, Result, ensure};

/// Takes values off the front of some bytes. Clone it to check a body before a second pass stores it.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    #[inline]
    pub(crate) fn remaining(&self) -> usize {
        self.rest.len()
    }

    #[inline]
    pub(crate) fn byte(&mut self) -> Result<u8> {
        self.rest.split_off_first().copied().ok_or(Error::Truncated)
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (array, rest) = self.rest.split_first_chunk().ok_or(Error::Truncated)?;
        self.rest = rest;
        Ok(*array)
    }

    #[inline]
    pub(crate) fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        let (bytes, rest) = self.rest.split_at_checked(len).ok_or(Error::Truncated)?;
        self.rest = rest;
        Ok(bytes)
    }

    /// Bytes after their length.
    #[inline]
    pub(crate) fn sized_bytes(&mut self) -> Result<&'a [u8]> {
        let len = self.size()?;
        self.bytes(len)
    }

    #[inline]
    pub(crate) fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        let mut shift = 0;
        loop {
            let byte = self.byte()?;
            ensure(shift < 63 || byte <= 1, Error::Overflow)?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
            shift += 7;
        }
    }

    /// A length or an index. Check it against [`remaining`](Self::remaining) or a stated limit
    /// before it sizes an allocation or a loop.
    #[inline]
    pub(crate) fn size(&mut self) -> Result<usize> {
        usize::try_from(self.varint()?).map_err(|_| Error::Overflow)
    }

    /// A count. A saturated one stays saturated in a wider type; one too large for `C` is refused.
    #[inline]
    pub(crate) fn counter<C: Counter>(&mut self) -> Result<C> {
        match self.varint()?.checked_sub(1) {
            None => Ok(C::MAX),
            Some(count) => C::try_from(count).map_err(|_| Error::Overflow),
        }
    }

    /// Checks that only `len` zeros are left.
    #[inline]
    pub(crate) fn finish_padded(mut self, len: usize) -> Result<()> {
        let zeros = self.bytes(len)?.iter().all(|&byte| byte == 0);
        ensure(zeros, Error::Malformed("its padding is not zero"))?;
        self.finish()
    }

    /// Checks that nothing is left.
    #[inline]
    pub(crate) fn finish(self) -> Result<()> {
        ensure(self.rest.is_empty(), Error::TrailingBytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::{MAX_VARINT_LEN, Writer, varint_len};

    #[test]
    fn varints_of_every_length_read_back() {
        for value in (0..64).flat_map(|shift| [1 << shift, u64::MAX >> shift]) {
            let mut bytes = [0; MAX_VARINT_LEN];
            let mut out = Writer::new(&mut bytes);
            out.varint(value);
            assert_eq!(out.len(), varint_len(value));
            assert_eq!(Reader::new(&bytes).varint(), Ok(value));
        }
    }

    #[test]
    fn a_varint_past_64_bits_is_refused() {
        let mut bytes = [0xff; 11];
        assert_eq!(Reader::new(&bytes).varint(), Err(Error::Overflow));
        bytes[9] = 2;
        assert_eq!(Reader::new(&bytes).varint(), Err(Error::Overflow));
    }
}
