//! Inserting and testing many keys at once: hash a run of keys in vectors, start loading their
//! blocks, and then probe.

use super::{Block, BlockBloomFilterIn, BlockScheme};
use crate::base::error::{Error, Result, ensure};
use crate::base::math::upper_half;
use crate::base::simd::{self, BLOCK, blocks, picks::Picks};
use crate::hash::digest_block;
use crate::keys::key::Key;
use crate::storage::{Storage, StorageMut};

impl<S: Storage<Cell = Block>, H: BlockScheme> BlockBloomFilterIn<S, H> {
    /// Writes whether the filter [`contains`](Self::contains) each key to its place in `found`.
    ///
    /// # Errors
    /// If the two slices differ in length.
    #[inline]
    pub fn contains_each<K: Key<H>>(&self, keys: &[K], found: &mut [bool]) -> Result<()> {
        ensure(keys.len() == found.len(), Error::LengthMismatch)?;
        let (runs, rest) = simd::split_blocks(keys);
        let (found_runs, found_rest) = simd::split_blocks_mut(found);
        let table = self.blocks.cells();
        simd::dispatch_for(
            runs,
            #[inline(always)]
            move |isa| {
                for (keys, found) in runs.iter().zip(found_runs) {
                    let digests = prepare(table, keys, &self.scheme);
                    let choosing = |digest, _| upper_half(digest);
                    Picks::<1>::new(&digests, table.len() as u32, choosing).for_each(
                        table,
                        #[inline(always)]
                        |key, [block]| {
                            found[key % BLOCK] = isa.block_contains(&block, digests[key % BLOCK]);
                        },
                    );
                }
            },
        );
        for (key, found) in rest.iter().zip(found_rest) {
            *found = self.contains(key);
        }
        Ok(())
    }
}

impl<S: StorageMut<Cell = Block>, H: BlockScheme> BlockBloomFilterIn<S, H> {
    /// Inserts each of `keys`. The state is the same as after inserting them one by one.
    #[inline]
    pub fn insert_all<K: Key<H>>(&mut self, keys: &[K]) {
        self.insert_reporting(keys, |_, _| {});
    }

    /// Inserts each key in order, and writes what [`insert`](Self::insert) would return to its
    /// place in `new`. Of a key that stands twice, only the first is new.
    ///
    /// # Errors
    /// If the two slices differ in length.
    #[inline]
    pub fn insert_each<K: Key<H>>(&mut self, keys: &[K], new: &mut [bool]) -> Result<()> {
        ensure(keys.len() == new.len(), Error::LengthMismatch)?;
        self.insert_reporting(keys, move |position, is_new| {
            if let Some(answer) = new.get_mut(position) {
                *answer = is_new;
            }
        });
        Ok(())
    }

    /// Inserts `keys`, and tells `report` each one's position and whether it was new.
    #[inline(always)]
    fn insert_reporting<K: Key<H>>(&mut self, keys: &[K], mut report: impl FnMut(usize, bool)) {
        let (runs, rest) = simd::split_blocks(keys);
        simd::dispatch_for(
            runs,
            #[inline(always)]
            |isa| {
                let table = self.blocks.cells_mut();
                for (run, keys) in runs.iter().enumerate() {
                    for (offset, &digest) in prepare(table, keys, &self.scheme).iter().enumerate() {
                        if let Some(block) = blocks::select_mut(table, digest) {
                            report(run * BLOCK + offset, isa.block_insert(block, digest));
                        }
                    }
                }
            },
        );
        for (offset, key) in rest.iter().enumerate() {
            report(runs.len() * BLOCK + offset, self.insert(key));
        }
    }
}

/// Hashes `keys`, and starts to load their blocks if the table is too large to be in the cache.
#[inline(always)]
fn prepare<H: BlockScheme>(
    table: &[Block],
    keys: &[impl Key<H>; BLOCK],
    scheme: &H,
) -> [u64; BLOCK] {
    let digests = digest_block(keys, scheme);
    if size_of_val(table) > simd::CACHED_BYTES {
        for &digest in &digests {
            simd::prefetch(table, blocks::index(digest, table.len()));
        }
    }
    digests
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use crate::base::simd::testing::assert_backends_agree;
    use crate::block_bloom::{Block, BorrowedBlockBloomFilter};

    #[test]
    fn every_backend_gives_the_same_bits_at_every_offset_in_a_cache_line() {
        #[repr(align(64))]
        struct Memory([u64; 128]);

        let keys: Vec<u32> = (0..300).collect();
        let fill = |offset: usize| {
            let mut memory = Memory([0; 128]);
            let words = memory.0[offset..][..120].split_at_mut(60);
            let [mut filter, mut other] = [words.0, words.1].map(|words| {
                let blocks: &mut [Block] = bytemuck::cast_slice_mut(words);
                BorrowedBlockBloomFilter::new(blocks).unwrap()
            });
            filter.insert_all(&keys[..130]);
            other.extend(&keys[130..150]);
            filter.merge(&other).unwrap();
            let mut found = [false; 300];
            filter.contains_each(&keys, &mut found).unwrap();
            assert!(keys.iter().map(|key| filter.contains(key)).eq(found));
            assert!(!found[..150].contains(&false));
            (filter.as_bytes().to_vec(), filter.estimate(), found)
        };
        for offset in 1..8 {
            assert_eq!(assert_backends_agree(|| fill(offset)), fill(0));
        }
    }
}
