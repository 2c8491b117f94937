//! Adding and querying many keys at once. Hashes and columns are computed in vectors for a block
//! of keys, and the block then visits four rows at a time where it can, or else one.

use super::CountMinIn;
use super::layout::Layout;
use crate::base::counter::Counter;
use crate::base::error::{Error, Result, ensure};
use crate::base::math::remix;
use crate::base::simd::{self, BLOCK, picks::Picks};
use crate::hash::{NativeScheme, digest_block, split_words};
use crate::keys::key::Key;
use crate::storage::{Grid, StorageMut};

impl<C: Counter, S: Grid<Cell = C>, H: NativeScheme> CountMinIn<S, H> {
    /// Writes each key's [`estimate`](Self::estimate) to its place in `estimates`.
    ///
    /// # Errors
    /// If the two slices differ in length.
    #[inline]
    pub fn estimate_each<K: Key<H>>(&self, keys: &[K], estimates: &mut [C]) -> Result<()> {
        ensure(keys.len() == estimates.len(), Error::LengthMismatch)?;
        let (blocks, rest) = simd::split_blocks(keys);
        let (answer_blocks, answers) = simd::split_blocks_mut(estimates);
        simd::dispatch_for(
            blocks,
            #[inline(always)]
            |_| {
                for (keys, answers) in blocks.iter().zip(answer_blocks) {
                    self.estimate_block(keys, answers);
                }
            },
        );
        for (key, answer) in rest.iter().zip(answers) {
            *answer = self.estimate(key);
        }
        Ok(())
    }

    #[inline(always)]
    fn estimate_block<K: Key<H>>(&self, keys: &[K; BLOCK], answers: &mut [C; BLOCK]) {
        *answers = [C::MAX; BLOCK];
        let mut query = Query {
            counters: self.counters(),
            answers,
        };
        sweep(self.layout(), digest_block(keys, &self.scheme), &mut query);
    }
}

impl<C: Counter, S: Grid<Cell = C> + StorageMut, H: NativeScheme> CountMinIn<S, H> {
    /// Adds `weight` to each of `keys`. The state is the same as after adding them one by one.
    #[inline]
    pub fn add_all<K: Key<H>>(&mut self, keys: &[K], weight: C) {
        let (blocks, rest) = split_words(keys);
        simd::dispatch_for(
            blocks,
            #[inline(always)]
            |_| {
                for keys in blocks {
                    self.add_block(keys, |_| weight);
                }
            },
        );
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
        let (blocks, rest) = simd::split_blocks(keys);
        let (weight_blocks, rest_weights) = simd::split_blocks(weights);
        simd::dispatch_for(
            blocks,
            #[inline(always)]
            |_| {
                for (keys, weights) in blocks.iter().zip(weight_blocks) {
                    self.add_block(keys, |position| weights[position % BLOCK]);
                }
            },
        );
        for (key, &weight) in rest.iter().zip(rest_weights) {
            self.add(key, weight);
        }
        Ok(())
    }

    #[inline(always)]
    fn add_block<K: Key<H>>(&mut self, keys: &[K; BLOCK], weight: impl Fn(usize) -> C) {
        let (layout, digests) = (self.layout(), digest_block(keys, &self.scheme));
        let counters = self.grid.cells_mut();
        sweep(layout, digests, &mut Add { counters, weight });
    }
}

/// What a block of keys does in some rows, which start at the counter `start`.
trait Visit {
    fn rows<const ROWS: usize>(&mut self, start: usize, picks: &Picks<ROWS>);
}

struct Query<'a, C> {
    counters: &'a [C],
    answers: &'a mut [C; BLOCK],
}

impl<C: Counter> Visit for Query<'_, C> {
    #[inline(always)]
    fn rows<const ROWS: usize>(&mut self, start: usize, picks: &Picks<ROWS>) {
        picks.for_each(
            self.counters.get(start..).unwrap_or_default(),
            #[inline(always)]
            |key, counts| {
                let least = &mut self.answers[key % BLOCK];
                *least = counts.iter().fold(*least, |least, &count| least.min(count));
            },
        );
    }
}

struct Add<'a, C, W> {
    counters: &'a mut [C],
    weight: W,
}

impl<C: Counter, W: Fn(usize) -> C> Visit for Add<'_, C, W> {
    #[inline(always)]
    fn rows<const ROWS: usize>(&mut self, start: usize, picks: &Picks<ROWS>) {
        picks.for_each_mut(
            self.counters.get_mut(start..).unwrap_or_default(),
            #[inline(always)]
            |key, count| count.increase((self.weight)(key)),
        );
    }
}

/// Takes a block of digests through every row.
#[inline(always)]
fn sweep(layout: Layout, mut words: [u64; BLOCK], visit: &mut impl Visit) {
    let mut row = 0;
    while row < layout.depth {
        if layout.needs_fresh_bits(row) {
            for word in &mut words {
                *word = remix(*word);
            }
        }
        let (start, width) = (row as usize * layout.width as usize, layout.width);
        if layout.has_four_rows_at(row) {
            let bits = |word, row| layout.bits(word, row);
            visit.rows(start, &Picks::<4>::new(&words, width, bits));
            row += 4;
        } else {
            let bits = |word, _| layout.bits(word, row);
            visit.rows(start, &Picks::<1>::new(&words, width, bits));
            row += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use crate::base::counter::Counter;
    use crate::base::simd::testing::assert_backends_agree;
    use crate::count_min::BorrowedCountMin;

    fn batches_equal_single_calls<C: Counter>(width: usize, depth: usize, heavy: C) {
        let keys: Vec<u32> = (0..1000).map(|i| i * i % 211).collect();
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
        for (width, depth) in [(1, 1), (256, 4), (1000, 9), (65_536, 4), (65_537, 5)] {
            batches_equal_single_calls(width, depth, u16::MAX / 3);
            batches_equal_single_calls(width, depth, u32::MAX / 3);
            batches_equal_single_calls(width, depth, u64::MAX / 3);
        }
    }
}
