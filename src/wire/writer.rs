//! Writes into a caller's buffer.

use crate::base::counter::Counter;

/// Appends bytes to a buffer. Those that do not fit are counted and dropped, so a writer over an
/// empty buffer measures.
#[derive(Debug)]
pub struct Writer<'a> {
    buffer: &'a mut [u8],
    len: usize,
}

impl<'a> Writer<'a> {
    #[inline]
    pub(crate) fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, len: 0 }
    }

    /// The bytes written so far, dropped ones included.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn byte(&mut self, byte: u8) {
        if let Some(slot) = self.buffer.get_mut(self.len) {
            *slot = byte;
        }
        self.len = self.len.saturating_add(1);
    }

    #[inline]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        let free = self.buffer.get_mut(self.len..).unwrap_or_default();
        // A loop, as eBPF has no `memcpy` of a variable length; elsewhere it compiles to one.
        for (slot, &byte) in free.iter_mut().zip(bytes) {
            *slot = byte;
        }
        self.len = self.len.saturating_add(bytes.len());
    }

    #[inline]
    pub(crate) fn zeros(&mut self, len: usize) {
        (0..len).for_each(|_| self.byte(0));
    }

    /// Bytes after their length.
    #[inline]
    pub(crate) fn sized_bytes(&mut self, bytes: &[u8]) {
        self.size(bytes.len());
        self.bytes(bytes);
    }

    /// LEB128: seven bits a byte, low bits first.
    #[inline]
    pub(crate) fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.byte(value as u8 | 0x80);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    #[inline]
    pub(crate) fn size(&mut self, size: usize) {
        self.varint(size as u64);
    }

    /// The count plus one, or zero if it is saturated, so that a counter of any width can read it.
    #[inline]
    pub(crate) fn counter<C: Counter>(&mut self, count: C) {
        self.varint(if count == C::MAX { 0 } else { count.into() + 1 });
    }
}
