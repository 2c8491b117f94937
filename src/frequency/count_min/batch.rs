//! Adding and querying many keys at once.

use super::layout::NARROW;
use super::{CountMin, CountMinIn};
use crate::base::counter::Counter;
use crate::base::error::{Error, Result, ensure};
use crate::base::forms::from_iterator;
use crate::base::simd::{self, rows::GROUP, rows::Rows};
use crate::hash::{ConstScheme, NativeScheme};
use crate::keys::{feed::feed, key::Key};
use crate::storage::{Grid, StorageMut};

/// Below this many keys, or this many cells in all, filling the pipeline costs more than it gains.
const FEWEST_KEYS: usize = 20;
const FEWEST_CELLS: usize = 64;

/// Runs `job` on the best back end, with the [`Rows`] of `sketch`. Each arm compiles with its
/// constants, which unrolls the usual shape at run-time sizes too.
macro_rules! with_rows {
    ($sketch:ident, |$rows:ident| $job:expr) => {
        simd::dispatch(
            #[inline(always)]
            move |_| {
                let (width, depth) = ($sketch.layout().width, $sketch.layout().depth);
                if width <= NARROW && depth == 4 {
                    let $rows = Rows::<4> { width, depth: 4 };
                    $job
                } else if width <= NARROW {
                    let $rows = Rows::<4> { width, depth };
                    $job
                } else {
                    let $rows = Rows::<2> { width, depth };
                    $job
                }
            },
        )
    };
}

/// Splits `keys` into the first ones, for single calls, and groups for the pipeline.
#[inline(always)]
fn split_groups<K>(keys: &[K], depth: usize) -> (&[K], &[[K; GROUP]]) {
    let len = keys.len();
    if simd::AVAILABLE && len >= FEWEST_KEYS && len.saturating_mul(depth) >= FEWEST_CELLS {
        keys.as_rchunks()
    } else {
        (keys, &[])
    }
}

impl<C: Counter, S: Grid<Cell = C>, H: NativeScheme> CountMinIn<S, H> {
    /// Writes each key's [`estimate`](Self::estimate) to its place in `estimates`.
    ///
    /// # Errors
    /// If the two slices differ in length.
    #[inline]
    pub fn estimate_each<K: Key<H>>(&self, keys: &[K], estimates: &mut [C]) -> Result<()> {
        ensure(keys.len() == estimates.len(), Error::LengthMismatch)?;
        let (first, groups) = split_groups(keys, self.depth());
        for (key, answer) in first.iter().zip(&mut *estimates) {
            *answer = self.estimate(key);
        }
        if !groups.is_empty() {
            let (sketch, answers) = (self, estimates.as_rchunks_mut().1);
            with_rows!(sketch, |rows| rows.least(
                sketch.counters(),
                groups,
                &sketch.scheme,
                answers
            ));
        }
        Ok(())
    }
}

impl<C: Counter, S: Grid<Cell = C> + StorageMut, H: NativeScheme> CountMinIn<S, H> {
    /// Adds `weight` to each of `keys`. The state is the same as after adding them one by one.
    #[inline]
    pub fn add_all<K: Key<H>>(&mut self, keys: &[K], weight: C) {
        let (first, groups) = split_groups(keys, self.depth());
        self.add_singly(first.iter().map(|key| (key, weight)));
        self.add_groups(groups, move |_| [weight; GROUP]);
    }

    /// Adds to each of `keys` its own weight. The state is the same as after adding them one by one.
    ///
    /// # Errors
    /// If the two slices differ in length.
    #[inline]
    pub fn add_each<K: Key<H>>(&mut self, keys: &[K], weights: &[C]) -> Result<()> {
        ensure(keys.len() == weights.len(), Error::LengthMismatch)?;
        let (first, groups) = split_groups(keys, self.depth());
        self.add_singly(first.iter().zip(weights.iter().copied()));
        let weights = weights.as_rchunks().1;
        self.add_groups(groups, move |group| {
            *weights.get(group).unwrap_or(&[C::ZERO; GROUP])
        });
        Ok(())
    }

    #[inline(always)]
    fn add_singly<K: Key<H>>(&mut self, entries: impl Iterator<Item = (K, C)>) {
        if const { !simd::AVAILABLE } {
            for (key, weight) in entries {
                self.add(key, weight);
            }
            return;
        }
        // A local form keeps the dimensions in registers, whatever is written to the counters.
        let (scheme, grid) = (self.scheme, self.layout().grid(self.grid.cells_mut()));
        let mut local = CountMinIn { grid, scheme };
        for (key, weight) in entries {
            local.add(key, weight);
        }
    }

    #[inline(always)]
    fn add_groups<K: Key<H>>(
        &mut self,
        groups: &[[K; GROUP]],
        weights: impl Fn(usize) -> [C; GROUP],
    ) {
        if !groups.is_empty() {
            let sketch = self;
            with_rows!(sketch, |rows| rows.add(
                sketch.grid.cells_mut(),
                groups,
                &sketch.scheme,
                weights
            ));
        }
    }
}

/// Adds a weight of one to each key, in batches.
impl<C: Counter, S: Grid<Cell = C> + StorageMut, H: NativeScheme, K: Key<H>> Extend<K>
    for CountMinIn<S, H>
{
    #[inline]
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        feed::<256, _, _, _>(
            self,
            keys,
            self.scheme,
            |sketch, key| _ = sketch.add(key, C::ONE),
            |sketch, keys| sketch.add_all(keys, C::ONE),
        );
    }
}

from_iterator! {
    [const W: usize, const D: usize, C: Counter, H: NativeScheme + ConstScheme, K: Key<H>]
    K => CountMin<W, D, C, H>
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use crate::base::counter::Counter;
    use crate::base::simd::testing::assert_backends_agree;
    use crate::count_min::{BorrowedCountMin, layout::Layout};
    use crate::hash::Digest;

    /// Holds batches and single calls to the cells that firmware uses, which no kernel computes.
    fn calls_match_the_layout<C: Counter>(width: usize, depth: usize, len: u32, heavy: C) {
        let keys: Vec<u32> = (0..len).map(|i| i * i % 211).collect();
        let weight = |key: &u32| [C::ONE, heavy][usize::from(key.is_multiple_of(5))];
        let weights: Vec<C> = keys.iter().map(weight).collect();
        let cells_of = |key: &u32| {
            let (digest, mut cells): (Digest, _) = (Digest::of(key), Vec::new());
            let layout = Layout::new(width, depth).unwrap();
            layout.for_each_cell(digest.to_bits(), |cell| cells.push(cell));
            cells.into_iter()
        };
        let mut expected = vec![C::ZERO; width * depth];
        for key in &keys {
            cells_of(key).for_each(|at| expected[at] = expected[at].plus(weight(key)).plus(C::ONE));
        }
        let least = |key| cells_of(key).map(|cell| expected[cell]).min().unwrap();
        let estimates: Vec<C> = keys.iter().map(least).collect();

        let fill = |batched: bool| {
            let (mut cells, mut answers) = (vec![C::ZERO; width * depth], weights.clone());
            let mut sketch = BorrowedCountMin::new(&mut cells, depth).unwrap();
            if batched {
                sketch.add_each(&keys, &weights).unwrap();
                sketch.add_all(&keys, C::ONE);
                sketch.estimate_each(&keys, &mut answers).unwrap();
            } else {
                for key in &keys {
                    sketch.add(key, weight(key).plus(C::ONE));
                }
                answers = keys.iter().map(|key| sketch.estimate(key)).collect();
            }
            (cells, answers)
        };
        let expected = (expected, estimates);
        assert!(assert_backends_agree(|| fill(true)) == expected);
        assert!(fill(false) == expected);
    }

    #[test]
    fn every_backend_matches_the_layout_at_every_shape_up_to_saturation() {
        let narrow = [
            (1, 1),
            (256, 4),
            (1000, 9),
            (3, 32),
            (65_535, 4),
            (65_536, 4),
        ];
        for (width, depth) in narrow.into_iter().chain([(65_537, 5), (1 << 17, 2)]) {
            calls_match_the_layout(width, depth, 503, u16::MAX / 3);
            calls_match_the_layout(width, depth, 503, u32::MAX / 3);
            calls_match_the_layout(width, depth, 503, u64::MAX / 3);
        }
        calls_match_the_layout(65_537, 32, 503, u16::MAX - 2);
    }

    #[test]
    fn a_batch_of_any_length_matches_the_layout() {
        for len in 0..40 {
            calls_match_the_layout(100, 4, len, u32::MAX - 2);
        }
    }

    #[test]
    fn every_backend_merges_and_halves_alike() {
        let halved = assert_backends_agree(|| {
            let mut sketch = crate::CountMin::<100, 3, u16>::new();
            (0..300u16).for_each(|key| _ = sketch.add(key, key * 50));
            sketch.merge(&sketch.clone()).unwrap();
            sketch.halve();
            sketch
        });
        assert!(halved.is_saturated());
    }
}
