//! Inserting and testing many keys at once: later keys are hashed, and their blocks loaded, while
//! earlier ones are probed.

use super::{Block, BlockBloomFilterIn, BlockScheme};
use crate::base::error::{Error, Result, ensure};
use crate::base::math::upper_half;
use crate::base::simd::{self, ahead, blocks, picks::pick};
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
        if !ahead::pays(keys) {
            for (key, found) in keys.iter().zip(found) {
                *found = self.contains(key);
            }
            return Ok(());
        }
        simd::dispatch(
            #[inline(always)]
            move |isa| {
                let (mut table, scheme) = (self.blocks.cells(), self.scheme);
                let len = table.len();
                if size_of_val(table) <= simd::CACHED_BYTES && !isa.has_word_multiply() {
                    // Nothing is slow enough here to be worth starting early.
                    for (key, found) in keys.iter().zip(found) {
                        let digest = key.digest(&scheme).bits();
                        if let Some(block) = pick(table, upper_half(digest)) {
                            *found = isa.block_contains(block, digest);
                        }
                    }
                    return;
                }
                isa.look_ahead(
                    &mut table,
                    (keys, found),
                    #[inline(always)]
                    |key| Place::of(key.digest(&scheme).bits(), len),
                    #[inline(always)]
                    |table, place| place.fetch(table),
                    #[inline(always)]
                    |table, place| match table.get(place.block as usize) {
                        Some(block) => isa.block_contains(block, place.bits.into()),
                        None => false,
                    },
                );
            },
        );
        Ok(())
    }
}

impl<S: StorageMut<Cell = Block>, H: BlockScheme> BlockBloomFilterIn<S, H> {
    /// Inserts each of `keys`. The state is the same as after inserting them one by one.
    #[inline]
    pub fn insert_all<K: Key<H>>(&mut self, keys: &[K]) {
        self.insert_reporting(keys, &mut ahead::no_answers(), drop);
    }

    /// Inserts each key in order, and writes what [`insert`](Self::insert) would return to its
    /// place in `new`. Of a key that stands twice, only the first is new.
    ///
    /// # Errors
    /// If the two slices differ in length.
    #[inline]
    pub fn insert_each<K: Key<H>>(&mut self, keys: &[K], new: &mut [bool]) -> Result<()> {
        ensure(keys.len() == new.len(), Error::LengthMismatch)?;
        self.insert_reporting(keys, new, |is_new| is_new);
        Ok(())
    }

    /// Inserts `keys`, and writes to `answers` what `report` makes of whether each was new.
    #[inline(always)]
    fn insert_reporting<K: Key<H>, A>(
        &mut self,
        keys: &[K],
        answers: &mut [A],
        report: impl Fn(bool) -> A,
    ) {
        if !ahead::pays(keys) {
            for (key, answer) in keys.iter().zip(answers) {
                *answer = report(self.insert(key));
            }
            return;
        }
        simd::dispatch(
            #[inline(always)]
            move |isa| {
                let (len, scheme) = (self.blocks(), self.scheme);
                isa.look_ahead(
                    self.blocks.cells_mut(),
                    (keys, answers),
                    #[inline(always)]
                    |key| Place::of(key.digest(&scheme).bits(), len),
                    #[inline(always)]
                    |table, place| place.fetch(table),
                    #[inline(always)]
                    |table, place| match table.get_mut(place.block as usize) {
                        Some(block) => report(isa.block_insert(block, place.bits.into())),
                        None => report(false),
                    },
                );
            },
        );
    }
}

/// A key's block, and the half of its digest that chooses the bits there.
#[derive(Clone, Copy, Default)]
struct Place {
    block: u32,
    bits: u32,
}

impl Place {
    #[inline(always)]
    fn of(digest: u64, blocks: usize) -> Self {
        Self {
            block: blocks::index(digest, blocks) as u32,
            bits: digest as u32,
        }
    }

    /// Starts to load the block. One that is not on the heap may cross into a second cache line.
    #[inline(always)]
    fn fetch(self, table: &[Block]) {
        simd::prefetch(table, self.block as usize);
        if size_of_val(table) > simd::CACHED_BYTES
            && !table.as_ptr().addr().is_multiple_of(size_of::<Block>())
        {
            let bytes: &[u8] = bytemuck::must_cast_slice(table);
            simd::prefetch(bytes, (self.block as usize + 1) * size_of::<Block>() - 1);
        }
    }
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
