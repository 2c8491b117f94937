//! The cells that keys land on. Their indexes are in range by construction: checking each one again
//! costs a fifth of a query.

use super::BLOCK;
use crate::base::math::{reduce, upper_half};

/// The cell that `bits` [`reduce`] to. The only check, that there are cells, moves out of a loop.
#[inline(always)]
pub(crate) fn pick<T>(cells: &[T], bits: u32) -> Option<&T> {
    let index = reduce(bits, cells.len() as u32) as usize;
    // SAFETY: `reduce` gives 0 or a number below the length, and the length is not 0.
    (!cells.is_empty()).then(|| unsafe { cells.get_unchecked(index) })
}

/// [`pick`] for writing.
#[inline(always)]
pub(crate) fn pick_mut<T>(cells: &mut [T], bits: u32) -> Option<&mut T> {
    let index = reduce(bits, cells.len() as u32) as usize;
    // SAFETY: as in `pick`.
    (!cells.is_empty()).then(|| unsafe { cells.get_unchecked_mut(index) })
}

/// The cell that the upper half of each word [`pick`]s, or `fallback` if there are no cells.
#[inline(always)]
pub(crate) fn pick_each<T: Copy>(cells: &[T], words: &[u64; BLOCK], fallback: T) -> [T; BLOCK] {
    // The indexes keep their words' width, so that vectors need no shuffles to narrow them.
    let mut indexes = [0; BLOCK];
    for (index, &word) in indexes.iter_mut().zip(words) {
        *index = u64::from(reduce(upper_half(word), cells.len() as u32));
    }
    let mut picked = [fallback; BLOCK];
    if !cells.is_empty() {
        for (picked, &index) in picked.iter_mut().zip(&indexes) {
            // SAFETY: as in `pick`.
            *picked = unsafe { *cells.get_unchecked(unvectorised(index as usize)) };
        }
    }
    picked
}

/// `index`, hidden so that its loop does not become a gather. On Skylake, gathers made a Bloom
/// filter's batch no quicker than single calls.
#[inline(always)]
pub(crate) fn unvectorised(index: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    let mut index = index;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("/* {} */", inout(reg) index, options(pure, nomem, nostack, preserves_flags));
    }
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_reach_the_first_and_the_last_cell_and_skip_an_empty_table() {
        assert_eq!(pick_each(&[1, 2], &[0; BLOCK], 0), [1; BLOCK]);
        assert_eq!(pick_each(&[1, 2], &[u64::MAX; BLOCK], 0), [2; BLOCK]);
        assert_eq!(pick_each(&[], &[u64::MAX; BLOCK], 0), [0; BLOCK]);
    }
}
