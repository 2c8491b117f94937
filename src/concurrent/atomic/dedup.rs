//! Setting a key's bits so that, of the threads that race on it, only one is told that it is new.
//!
//! "Some bit was clear" does not do that, as two threads can each be first to a different bit.
//! Here a thread *claims* the last bit that it found clear, after setting the others, and its answer
//! is that bit's old value. Two threads that claim one bit cannot both win. If they claim different
//! bits, the one with the earlier bit found the later one set. Had the other thread won that later
//! bit, its release and the finder's acquire put all of its other bits before the finder's claim,
//! which therefore loses.

use core::ops::{BitAnd, BitOr, Not};
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use core::{ptr, slice};

use bytemuck::Zeroable;

use super::cell::Atomic;
use crate::base::simd;
use crate::bloom::size::MAX_BLOOM_HASHES;

/// An integer used as a set of bits.
pub(super) trait Mask:
    Copy + Eq + Zeroable + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
}

impl Mask for u8 {}
impl Mask for u32 {}

/// Whether all of `bits` are set. It reads them all: a branch for each costs more.
#[inline(always)]
pub(super) fn contains<'a, M: Mask, A: Atomic<Value = M> + 'a>(
    bits: impl Iterator<Item = (&'a A, M)>,
) -> bool {
    let mut missing = M::zeroed();
    for (cell, mask) in bits {
        missing = missing | mask & !cell.load(Relaxed);
    }
    missing == M::zeroed()
}

/// Sets `bits`, and returns whether the key is new. A known key writes nothing.
#[inline(always)]
pub(super) fn insert<'a, M: Mask, A: Atomic<Value = M> + 'a>(
    bits: impl Iterator<Item = (&'a A, M)> + Clone,
) -> bool {
    !contains(bits.clone()) && claim(bits)
}

/// Every thread must list a key's bits in the same order.
#[inline(never)]
pub(super) fn claim<'a, M: Mask, A: Atomic<Value = M> + 'a>(
    bits: impl Iterator<Item = (&'a A, M)>,
) -> bool {
    let is_clear = |value: M, mask: M| value & mask == M::zeroed();
    let mut clear = heapless::Vec::<_, MAX_BLOOM_HASHES>::new();
    for (cell, mask) in bits {
        // Each bit is listed and then perhaps dropped, as a branch on it would be a coin toss.
        let kept = clear.len() + usize::from(is_clear(cell.load(Acquire), mask));
        let _ = clear.push((cell, mask));
        clear.truncate(kept);
    }
    for &(cell, _) in &clear {
        simd::prefetch_for_write(slice::from_ref(cell), 0);
    }
    let Some((last, last_mask)) = clear.pop() else {
        return false;
    };
    for &(cell, mask) in &clear {
        // A key can name one bit twice. Setting it now would lose the claim to ourselves.
        if !(ptr::eq(cell, last) && mask == last_mask) {
            cell.fetch_or(mask, Relaxed);
        }
    }
    is_clear(last.fetch_or(last_mask, AcqRel), last_mask)
}
