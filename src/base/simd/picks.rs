//! The cells that a block of keys lands on in a few rows of a table. The columns are computed in
//! vectors, and are in range by construction: checking each one again costs a fifth of a query.

use super::BLOCK;
use crate::base::math::reduce;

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

/// Each key's column in each of `ROWS` rows of one width: one row, or four of at most 65,536 cells.
pub(crate) struct Picks<const ROWS: usize> {
    /// A key's columns share a word, so that vectors need no shuffles to narrow them.
    columns: [[u8; 8]; BLOCK],
    width: u32,
}

impl<const ROWS: usize> Picks<ROWS> {
    /// [`reduce`]s the `bits` of each row and word to a column.
    #[inline(always)]
    pub(crate) fn new(words: &[u64; BLOCK], width: u32, bits: impl Fn(u64, u32) -> u32) -> Self {
        const { assert!(ROWS == 1 || ROWS == 4) };
        let mut columns = [[0; 8]; BLOCK];
        for (columns, &word) in columns.iter_mut().zip(words) {
            let mut packed = 0;
            for row in 0..ROWS as u32 {
                packed |= u64::from(reduce(bits(word, row), width)) << (16 * row);
            }
            *columns = packed.to_le_bytes();
        }
        Self { columns, width }
    }

    /// Calls `visit` with each key's position and its cell in each of the first rows of `cells`.
    /// It does nothing if there are too few rows.
    #[inline(always)]
    pub(crate) fn for_each<T: Copy>(&self, cells: &[T], mut visit: impl FnMut(usize, [T; ROWS])) {
        let Some(&first) = cells.first().filter(|_| self.fits(cells)) else {
            return;
        };
        for key in 0..BLOCK {
            let mut picked = [first; ROWS];
            for (row, picked) in picked.iter_mut().enumerate() {
                // SAFETY: the picks fit `cells`.
                *picked = unsafe { *cells.get_unchecked(self.index(row, key)) };
            }
            visit(key, picked);
        }
    }

    /// As [`for_each`](Self::for_each), a cell at a time and for writing.
    #[inline(always)]
    pub(crate) fn for_each_mut<T>(&self, cells: &mut [T], mut visit: impl FnMut(usize, &mut T)) {
        if !self.fits(cells) {
            return;
        }
        for key in 0..BLOCK {
            for row in 0..ROWS {
                // SAFETY: the picks fit `cells`.
                visit(key, unsafe {
                    cells.get_unchecked_mut(self.index(row, key))
                });
            }
        }
    }

    /// Whether every [`index`](Self::index) is within `cells`. A column is below a width that is
    /// not zero, and keeps to its own bits if the width is within the limit.
    #[inline(always)]
    fn fits<T>(&self, cells: &[T]) -> bool {
        let limit = if ROWS == 1 { u32::MAX } else { 1 << 16 };
        (1..=limit).contains(&self.width) && self.width as usize <= cells.len() / ROWS
    }

    #[inline(always)]
    fn index(&self, row: usize, key: usize) -> usize {
        let column = match ROWS {
            1 => u64::from_le_bytes(self.columns[key]) as usize,
            _ => u16::from_le_bytes(self.columns[key].as_chunks().0[row]).into(),
        };
        row * self.width as usize + column
    }
}

impl Picks<1> {
    /// Each key's cell, or `fallback` if the row is too short.
    #[inline(always)]
    pub(crate) fn load<T: Copy>(&self, cells: &[T], fallback: T) -> [T; BLOCK] {
        let mut loaded = [fallback; BLOCK];
        if self.fits(cells) {
            for (key, loaded) in loaded.iter_mut().enumerate() {
                // SAFETY: the picks fit `cells`.
                *loaded = unsafe { *cells.get_unchecked(unvectorised(self.index(0, key))) };
            }
        }
        loaded
    }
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
    fn picks_reach_the_last_cell_and_skip_a_table_that_is_too_short() {
        let last = |width| Picks::<4>::new(&[0; BLOCK], width, |_, _| u32::MAX);
        let mut cells = [0; 8];
        last(2).for_each_mut(&mut cells, |_, cell| *cell += 1);
        assert_eq!(cells, [[0, BLOCK]; 4].as_flattened());
        let last_of = |width| Picks::<1>::new(&[0; BLOCK], width, |_, _| u32::MAX);
        assert_eq!(last_of(2).load(&[1, 2], 0), [2; BLOCK]);
        assert_eq!(last_of(3).load(&[1, 2], 0), [0; BLOCK]);
        for width in [0, 3] {
            last(width).for_each_mut(&mut cells, |_, _| panic!("a cell was written"));
            last(width).for_each(&cells, |_, _| panic!("a cell was read"));
        }
    }

    #[test]
    fn only_a_single_row_may_be_wider_than_16_bits() {
        const WIDTH: u32 = (1 << 16) + 1;
        let cells = std::vec![0u8; 4 * WIDTH as usize];
        assert!(Picks::<1>::new(&[0; BLOCK], WIDTH, |_, _| 0).fits(&cells));
        assert!(!Picks::<4>::new(&[0; BLOCK], WIDTH, |_, _| 0).fits(&cells));
    }
}
