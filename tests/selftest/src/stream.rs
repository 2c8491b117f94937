//! The fixed stream.

use core::hint::black_box;

/// Two blocks for the vector path, and a remainder.
pub const BATCH: usize = 150;

/// Marsaglia's xorshift32.
pub struct Stream(u32);

impl Stream {
    pub fn new() -> Self {
        // Hidden from the compiler, which could otherwise work out the results on the host.
        Self(black_box(0x2545_f491))
    }

    pub fn word(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }

    /// A word of any magnitude, so that small ones repeat often.
    pub fn skewed(&mut self) -> u32 {
        self.word() >> (self.word() % 32)
    }

    pub fn wide(&mut self) -> u64 {
        u64::from(self.skewed()) << 32 | u64::from(self.word())
    }

    pub fn batch(&mut self) -> [u32; BATCH] {
        core::array::from_fn(|_| self.skewed())
    }

    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        core::array::from_fn(|_| self.word() as u8)
    }
}
