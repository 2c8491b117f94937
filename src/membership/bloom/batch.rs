//! Inserting and testing many keys at once. A block of keys takes each probe together, so the
//! arithmetic runs in vectors and the cache misses overlap.

use super::BloomFilterIn;
use super::layout::{Layout, Probe, Word};
use crate::base::error::{Error, Result, ensure};
use crate::base::math::upper_half;
use crate::base::simd::{self, BLOCK, picks::Picks};
use crate::hash::{NativeScheme, digest_block};
use crate::keys::key::Key;
use crate::storage::{Dimension, Storage, StorageMut};

impl<S: Storage<Cell = u8>, N: Dimension, H: NativeScheme> BloomFilterIn<S, N, H> {
    /// Writes whether the filter [`contains`](Self::contains) each key to its place in `found`.
    ///
    /// # Errors
    /// If the two slices differ in length.
    #[inline]
    pub fn contains_each<K: Key<H>>(&self, keys: &[K], found: &mut [bool]) -> Result<()> {
        ensure(keys.len() == found.len(), Error::LengthMismatch)?;
        let (blocks, rest) = simd::split_blocks(keys);
        let (answer_blocks, answers) = simd::split_blocks_mut(found);
        simd::dispatch_for(
            blocks,
            #[inline(always)]
            |isa| {
                for (keys, answers) in blocks.iter().zip(answer_blocks) {
                    if isa.multiplies_words() {
                        let digests = digest_block(keys, &self.scheme);
                        contains_block(self.layout(), self.words(), digests, answers);
                    } else {
                        self.contains_singly(keys, answers);
                    }
                }
            },
        );
        self.contains_singly(rest, answers);
        Ok(())
    }

    #[inline(always)]
    fn contains_singly<K: Key<H>>(&self, keys: &[K], found: &mut [bool]) {
        for (key, found) in keys.iter().zip(found) {
            *found = self.contains(key);
        }
    }
}

impl<S: StorageMut<Cell = u8>, N: Dimension, H: NativeScheme> BloomFilterIn<S, N, H> {
    /// Inserts each of `keys`. The state is the same as after inserting them one by one.
    #[inline]
    pub fn insert_all<K: Key<H>>(&mut self, keys: &[K]) {
        let (blocks, rest) = simd::split_blocks(keys);
        simd::dispatch_for(
            blocks,
            #[inline(always)]
            |isa| {
                for keys in blocks {
                    if isa.multiplies_words() {
                        let digests = digest_block(keys, &self.scheme);
                        insert_block(self.layout(), self.words_mut(), digests);
                    } else {
                        self.extend(keys);
                    }
                }
            },
        );
        self.extend(rest);
    }

    /// Inserts each key in order, and writes what [`insert`](Self::insert) would return to its
    /// place in `new`. Of a key that stands twice, only the first is new.
    ///
    /// # Errors
    /// If the two slices differ in length.
    #[inline]
    pub fn insert_each<K: Key<H>>(&mut self, keys: &[K], new: &mut [bool]) -> Result<()> {
        ensure(keys.len() == new.len(), Error::LengthMismatch)?;
        let (blocks, rest) = simd::split_blocks(keys);
        let (answer_blocks, answers) = simd::split_blocks_mut(new);
        simd::dispatch_for(
            blocks,
            #[inline(always)]
            |_| {
                for (keys, answers) in blocks.iter().zip(answer_blocks) {
                    let digests = digest_block(keys, &self.scheme);
                    insert_in_order(self.layout(), self.words_mut(), &digests, answers);
                }
            },
        );
        for (key, answer) in rest.iter().zip(answers) {
            *answer = self.insert(key);
        }
        Ok(())
    }
}

/// The next probe of each key in a block, with words and masks apart so that both fill vectors.
#[inline(always)]
fn next_probes(layout: Layout, states: &mut [u64; BLOCK]) -> ([u32; BLOCK], [u32; BLOCK]) {
    let (mut indices, mut masks) = ([0; BLOCK], [0; BLOCK]);
    for ((state, index), mask) in states.iter_mut().zip(&mut indices).zip(&mut masks) {
        Probe {
            word: *index,
            mask: *mask,
        } = layout.next_probe(state);
    }
    (indices, masks)
}

#[inline(always)]
fn contains_block(
    layout: Layout,
    words: &[Word],
    mut states: [u64; BLOCK],
    found: &mut [bool; BLOCK],
) {
    let mut missing = [0; BLOCK];
    for _ in 0..layout.hashes {
        let picks = Picks::<1>::new(&states, layout.words, |state, _| upper_half(state));
        let loaded = picks.load(words, [u8::MAX; _]);
        for ((missing, state), word) in missing.iter_mut().zip(&mut states).zip(loaded) {
            *missing |= layout.next_probe(state).mask & !u32::from_le_bytes(word);
        }
    }
    for (found, &missing) in found.iter_mut().zip(&missing) {
        *found = missing == 0;
    }
}

#[inline(always)]
fn insert_block(layout: Layout, words: &mut [Word], mut states: [u64; BLOCK]) {
    for _ in 0..layout.hashes {
        let (indices, masks) = next_probes(layout, &mut states);
        for (&word, &mask) in indices.iter().zip(&masks) {
            Probe { word, mask }.set_in(words);
        }
    }
}

/// An answer depends on the keys before it, so these go key by key, with their words on the way.
#[inline(always)]
fn insert_in_order(
    layout: Layout,
    words: &mut [Word],
    digests: &[u64; BLOCK],
    new: &mut [bool; BLOCK],
) {
    if size_of_val(words) > simd::CACHED_BYTES {
        let mut states = *digests;
        for _ in 0..layout.hashes {
            for &index in &next_probes(layout, &mut states).0 {
                simd::prefetch(words, index as usize);
            }
        }
    }
    for (new, &digest) in new.iter_mut().zip(digests) {
        *new = layout.insert(words, digest);
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use crate::base::simd::testing::assert_backends_agree;
    use crate::bloom::BorrowedBloomFilter;

    #[test]
    fn every_backend_matches_single_calls_at_every_shape() {
        let keys: Vec<u32> = (0..1000).map(|i| i * i % 499).collect();
        let (early, late) = keys.split_at(150);
        for (len, hashes) in [(4, 1), (100, 3), (1204, 7), (600_000, 20)] {
            let fill = |batched: bool| {
                let mut bytes = vec![0; len];
                let mut filter = BorrowedBloomFilter::new(&mut bytes, hashes).unwrap();
                let (mut found, mut new) = (vec![false; late.len()], vec![false; late.len()]);
                if batched {
                    filter.insert_all(early);
                    filter.contains_each(late, &mut found).unwrap();
                    filter.insert_each(late, &mut new).unwrap();
                } else {
                    filter.extend(early);
                    found = late.iter().map(|key| filter.contains(key)).collect();
                    new = late.iter().map(|key| filter.insert(key)).collect();
                }
                (filter.estimate(), bytes, found, new)
            };
            assert!(assert_backends_agree(|| fill(true)) == fill(false));
        }
    }
}
