//! Passes over all of a sketch's cells. Each cell is handled atomically; the pass as a whole is not.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::cell::Atomic;

/// Each cell's value.
#[inline(always)]
pub(crate) fn values<A: Atomic>(cells: &[A]) -> impl Iterator<Item = A::Value> {
    cells.iter().map(|cell| cell.load(Relaxed))
}

pub(crate) fn is_empty<A: Atomic>(cells: &[A]) -> bool {
    values(cells).all(|value| value == A::Value::zeroed())
}

pub(crate) fn clear<A: Atomic>(cells: &[A]) {
    for cell in cells {
        cell.take();
    }
}

/// Overwrites `plain` with the cells' values.
#[inline]
pub(crate) fn copy<A: Atomic>(cells: &[A], plain: &mut [A::Value]) {
    for (copy, value) in plain.iter_mut().zip(values(cells)) {
        *copy = value;
    }
}

/// Combines each of `plain` into its cell. Zeros change nothing, so their cells are not even read.
#[inline]
pub(crate) fn merge<T: Copy + Eq + Zeroable>(
    cells: &[impl Atomic<Value = T>],
    plain: &[T],
    combine: impl Fn(T, T) -> T,
) {
    for (cell, &theirs) in cells.iter().zip(plain) {
        if theirs != T::zeroed() {
            cell.apply(|ours| combine(ours, theirs));
        }
    }
}

/// Empties each cell, and combines what it held into its place in `plain`.
#[inline]
pub(crate) fn drain<T: Copy>(
    cells: &[impl Atomic<Value = T>],
    plain: &mut [T],
    combine: impl Fn(T, T) -> T,
) {
    for (cell, theirs) in cells.iter().zip(plain) {
        *theirs = combine(*theirs, cell.take());
    }
}

/// Lends `visit` the values a piece at a time, for the kernels that plain sketches scan with.
#[inline(always)]
pub(crate) fn in_pieces<T: Copy + Zeroable>(
    cells: &[impl Atomic<Value = T>],
    mut visit: impl FnMut(&[T]),
) {
    const PIECE: usize = if crate::base::simd::AVAILABLE {
        1024
    } else {
        64
    };
    let mut buffer = [T::zeroed(); PIECE];
    for piece in cells.chunks(PIECE) {
        copy(piece, &mut buffer);
        visit(buffer.get(..piece.len()).unwrap_or_default());
    }
}

/// The number of set bits.
pub(crate) fn count_ones(cells: &[impl Atomic<Value = u8>]) -> u64 {
    let mut ones = 0;
    in_pieces(cells, |bytes| {
        ones += crate::base::simd::bits::count_ones(bytes)
    });
    ones
}
