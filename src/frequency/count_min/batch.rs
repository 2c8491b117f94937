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

/// Below this many keys, filling the pipeline costs more than it gains.
const FEWEST: usize = 8;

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

/// Splits `keys` into groups for the pipeline, and the rest for single calls.
#[inline(always)]
fn split_groups<K>(keys: &[K]) -> (&[[K; GROUP]], &[K]) {
    if simd::AVAILABLE && keys.len() >= FEWEST {
        keys.as_chunks()
    } else {
        (&[], keys)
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
        let (groups, rest) = split_groups(keys);
        if !groups.is_empty() {
            let (sketch, answers) = (self, estimates.as_chunks_mut().0);
            with_rows!(sketch, |rows| rows.least(
                sketch.counters(),
                groups,
                &sketch.scheme,
                answers
            ));
        }
        for (key, answer) in rest
            .iter()
            .zip(estimates.iter_mut().skip(groups.len() * GROUP))
        {
            *answer = self.estimate(key);
        }
        Ok(())
    }
}

impl<C: Counter, S: Grid<Cell = C> + StorageMut, H: NativeScheme> CountMinIn<S, H> {
    /// Adds `weight` to each of `keys`. The state is the same as after adding them one by one.
    #[inline]
    pub fn add_all<K: Key<H>>(&mut self, keys: &[K], weight: C) {
        let (groups, rest) = split_groups(keys);
        self.add_groups(groups, move |_| [weight; GROUP]);
        for key in rest {
            self.add(key, weight);
        }
    }

    /// Adds to each of `keys` its own weight. The state is the same as after adding them one by one.
    ///
    /// # Errors
    /// If the two slices differ in length.
    #[inline]
    pub fn add_each<K: Key<H>>(&mut self, keys: &[K], weights: &[C]) -> Result<()> {
        ensure(keys.len() == weights.len(), Error::LengthMismatch)?;
        let ((groups, rest), (weights, rest_weights)) = (split_groups(keys), split_groups(weights));
        self.add_groups(groups, move |group| {
            *weights.get(group).unwrap_or(&[C::ZERO; GROUP])
        });
        for (key, &weight) in rest.iter().zip(rest_weights) {
            self.add(key, weight);
        }
        Ok(())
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
    use crate::count_min::BorrowedCountMin;

    fn batches_equal_single_calls<C: Counter>(width: usize, depth: usize, heavy: C) {
        let keys: Vec<u32> = (0..1003).map(|i| i * i % 211).collect();
        let weights: Vec<C> = keys
            .iter()
            .map(|key| [C::ONE, heavy][usize::from(key % 50 == 0)])
            .collect();
        let fill = |batched: bool| {
            let (mut cells, mut spare) =
                (vec![C::ZERO; width * depth], vec![C::ZERO; width * depth]);
            let mut sketch = BorrowedCountMin::new(&mut cells, depth).unwrap();
            let mut other = BorrowedCountMin::new(&mut spare, depth).unwrap();
            let mut estimates = vec![C::ZERO; keys.len()];
            if batched {
                sketch.add_all(&keys, C::ONE);
                other.add_each(&keys, &weights).unwrap();
                other.estimate_each(&keys, &mut estimates).unwrap();
            } else {
                for (key, &weight) in keys.iter().zip(&weights) {
                    sketch.add(key, C::ONE);
                    other.add(key, weight);
                }
                estimates = keys.iter().map(|key| other.estimate(key)).collect();
            }
            sketch.merge(&other).unwrap();
            other.halve();
            (cells, spare, estimates)
        };
        assert!(assert_backends_agree(|| fill(true)) == fill(false));
    }

    #[test]
    fn every_backend_matches_single_calls_at_every_shape() {
        let narrow = [
            (1, 1),
            (256, 4),
            (1000, 9),
            (65_535, 4),
            (65_536, 4),
            (3, 32),
        ];
        for (width, depth) in narrow.into_iter().chain([(65_537, 5), (1 << 17, 2)]) {
            batches_equal_single_calls(width, depth, u16::MAX / 3);
            batches_equal_single_calls(width, depth, u32::MAX / 3);
            batches_equal_single_calls(width, depth, u64::MAX / 3);
        }
    }
}
