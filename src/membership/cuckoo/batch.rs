//! Inserting and testing many keys at once: place a block of keys in vectors, start loading their
//! buckets, and then probe.

use super::journal::{Journal, should_fit};
use super::layout::Place;
use super::{CuckooFilterIn, table};
use crate::base::error::{Error, Result, ensure};
use crate::base::math::{reduce, remix, upper_half};
use crate::base::simd::{self, BLOCK};
use crate::hash::{NativeScheme, digest_block};
use crate::keys::fingerprint::{Fingerprint, SLOTS};
use crate::keys::key::Key;
use crate::storage::{Storage, StorageMut};

/// The places of a block of keys, with each field apart so that it fills vectors.
struct Places {
    prints: [u32; BLOCK],
    firsts: [u32; BLOCK],
    seconds: [u32; BLOCK],
}

impl Places {
    #[inline(always)]
    fn get(&self, key: usize) -> Place {
        Place {
            print: self.prints[key],
            first: self.firsts[key],
            second: self.seconds[key],
        }
    }
}

impl<F: Fingerprint, S: Storage<Cell = [F; SLOTS]>, H: NativeScheme> CuckooFilterIn<S, H> {
    /// Writes whether the filter [`contains`](Self::contains) each key to its place in `found`.
    ///
    /// # Errors
    /// If the two slices differ in length.
    #[inline]
    pub fn contains_each<K: Key<H>>(&self, keys: &[K], found: &mut [bool]) -> Result<()> {
        ensure(keys.len() == found.len(), Error::LengthMismatch)?;
        let (blocks, rest) = self.split(keys);
        let (in_blocks, answers) = found.split_at_mut(found.len().min(blocks.len() * BLOCK));
        let answer_blocks = in_blocks.as_chunks_mut::<BLOCK>().0;
        simd::dispatch_for(
            blocks,
            #[inline(always)]
            move |_| {
                let buckets = self.slots();
                for (keys, answers) in blocks.iter().zip(answer_blocks) {
                    let places = self.prepare(keys);
                    for (key, answer) in answers.iter_mut().enumerate() {
                        *answer = table::contains(buckets, places.get(key));
                    }
                }
            },
        );
        for (key, answer) in rest.iter().zip(answers) {
            *answer = self.contains(key);
        }
        Ok(())
    }

    /// Splits `keys` into blocks and the rest. Blocks pay only by wide vectors or by prefetching.
    #[inline(always)]
    fn split<'a, K>(&self, keys: &'a [K]) -> (&'a [[K; BLOCK]], &'a [K]) {
        let is_large = size_of_val(self.slots()) > simd::CACHED_BYTES;
        if !is_short(keys) && (is_large || simd::dispatch(simd::Isa::multiplies_words)) {
            simd::split_blocks(keys)
        } else {
            (&[], keys)
        }
    }

    /// Places `keys`, and starts to load their buckets if the table is too large for the cache.
    #[inline(always)]
    fn prepare(&self, keys: &[impl Key<H>; BLOCK]) -> Places {
        let (mut prints, mut firsts, mut seconds) = ([0; BLOCK], [0; BLOCK], [0; BLOCK]);
        for (key, &digest) in digest_block(keys, &self.scheme).iter().enumerate() {
            Place {
                print: prints[key],
                first: firsts[key],
                second: seconds[key],
            } = Place::of::<F>(digest, self.buckets() as u32);
        }
        if size_of_val(self.slots()) > simd::CACHED_BYTES {
            for (&first, &second) in firsts.iter().zip(&seconds) {
                simd::prefetch(self.slots(), first as usize);
                simd::prefetch(self.slots(), second as usize);
            }
        }
        Places {
            prints,
            firsts,
            seconds,
        }
    }
}

impl<F: Fingerprint, S: StorageMut<Cell = [F; SLOTS]>, H: NativeScheme> CuckooFilterIn<S, H> {
    /// Inserts a copy of each of `keys`. The state is the same as after inserting them one by one.
    ///
    /// # Errors
    /// If they do not all fit. None is inserted then, as in a refused [`merge`](Self::merge), except
    /// that a batch counts nothing extra for repeats.
    #[inline]
    pub fn insert_all<K: Key<H>>(&mut self, keys: &[K]) -> Result<()> {
        let (start_len, mut rest) = (self.len, keys);
        while is_short(keys)
            && let [key, later @ ..] = rest
            && self.insert_evidently(self.place(key))
        {
            rest = later;
        }
        if rest.is_empty() {
            return Ok(());
        }
        self.insert_rest(keys, rest, start_len)
    }

    /// Inserts the `rest` of `keys`, or takes them all back. Its journal makes its frame large.
    #[inline(never)]
    fn insert_rest<K: Key<H>>(&mut self, keys: &[K], rest: &[K], start_len: u32) -> Result<()> {
        let total = self.len().saturating_add(rest.len());
        let journal = &mut Journal::new(start_len, should_fit(total, self.capacity()));
        let outcome = self.try_each(
            rest,
            #[inline(always)]
            |filter, _, place| filter.insert_noting(place, journal),
        );
        outcome.map_err(|_| {
            self.roll_back(journal, keys.iter().map(self.locator()));
            Error::Full
        })
    }

    /// Takes each key in order, and writes what [`insert_if_absent`](Self::insert_if_absent) would
    /// return to its place in `new`. Of a key that stands twice, only the first is new.
    ///
    /// # Errors
    /// If the two slices differ in length, or the new keys do not all fit. None is inserted then,
    /// as in a refused [`insert_all`](Self::insert_all), and `new` means nothing.
    #[inline]
    pub fn insert_each_if_absent<K: Key<H>>(&mut self, keys: &[K], new: &mut [bool]) -> Result<()> {
        ensure(keys.len() == new.len(), Error::LengthMismatch)?;
        let (start_len, mut done) = (self.len, 0);
        for (key, new) in keys.iter().zip(&mut *new).take_while(|_| is_short(keys)) {
            let place = self.place(key);
            *new = !table::contains(self.slots(), place);
            // A new key has no older copy, so its route is evident.
            if *new && !self.insert_if_room(place) {
                break;
            }
            done += 1;
        }
        if done == keys.len() {
            return Ok(());
        }
        self.insert_absent_rest(keys, new, done, start_len)
    }

    /// As [`insert_rest`](Self::insert_rest), for the absent keys after the first `done`. If the
    /// notes run out, it goes on only if the keys that are left should fit.
    #[inline(never)]
    fn insert_absent_rest<K: Key<H>>(
        &mut self,
        keys: &[K],
        new: &mut [bool],
        done: usize,
        start_len: u32,
    ) -> Result<()> {
        let journal = &mut Journal::new(start_len, false);
        let (mut rest, mut answers) = (
            keys.get(done..).unwrap_or_default(),
            new.get_mut(done..).unwrap_or_default(),
        );
        loop {
            let Err(refused) = self.insert_absent(rest, answers, journal) else {
                return Ok(());
            };
            if !journal.overflowed || journal.expects_success {
                break;
            }
            rest = rest.get(refused..).unwrap_or_default();
            answers = answers.get_mut(refused..).unwrap_or_default();
            let (len, slots) = (self.len(), self.capacity());
            let fit = |more| should_fit(len.saturating_add(more), slots);
            journal.expects_success = fit(rest.len()) || fit(self.count_absent(rest, answers));
            if !journal.expects_success {
                break;
            }
        }
        let inserted = keys.iter().zip(&*new).filter(|(_, new)| **new);
        self.roll_back(journal, inserted.map(|(key, _)| key).map(self.locator()));
        Err(Error::Full)
    }

    /// A low estimate of the different keys that the filter lacks, by linear counting in `marks`,
    /// which are as many as the keys.
    #[cold]
    fn count_absent<K: Key<H>>(&mut self, keys: &[K], marks: &mut [bool]) -> usize {
        marks.fill(false);
        let len = u32::try_from(marks.len()).unwrap_or(u32::MAX);
        let (mut unmarked, mut in_256ths) = (u64::from(len), 0);
        let _never_fails = self.try_each(
            keys,
            #[inline(always)]
            |filter, _, place| {
                let index = reduce(
                    upper_half(remix(u64::from(place.first) << 32 | u64::from(place.print))),
                    len,
                );
                if !table::contains(filter.slots(), place)
                    && let Some(mark @ false) = marks.get_mut(index as usize)
                {
                    *mark = true;
                    in_256ths += (u64::from(len) << 8).checked_div(unmarked).unwrap_or(0);
                    unmarked -= 1;
                }
                Ok(())
            },
        );
        // The standard error is below the count's square root.
        let estimate = usize::try_from(in_256ths >> 8).unwrap_or(usize::MAX);
        estimate.saturating_sub(3 * estimate.isqrt())
    }

    #[inline]
    fn insert_absent<K: Key<H>>(
        &mut self,
        keys: &[K],
        new: &mut [bool],
        journal: &mut Journal,
    ) -> Result<(), usize> {
        self.try_each(
            keys,
            #[inline(always)]
            |filter, position, place| {
                let is_new = !table::contains(filter.slots(), place);
                if is_new && !filter.insert_if_room(place) {
                    filter.insert_noting(place, journal)?;
                }
                if let Some(answer) = new.get_mut(position) {
                    *answer = is_new;
                }
                Ok(())
            },
        )
    }

    /// Calls `step` with each key's position and place. The error is the position where it failed.
    #[inline(always)]
    fn try_each(
        &mut self,
        keys: &[impl Key<H>],
        mut step: impl FnMut(&mut Self, usize, Place) -> Result<()>,
    ) -> Result<(), usize> {
        let (blocks, rest) = self.split(keys);
        if !blocks.is_empty() {
            simd::dispatch(
                #[inline(always)]
                |_| -> Result<(), usize> {
                    for (block, keys) in blocks.iter().enumerate() {
                        let places = self.prepare(keys);
                        for key in 0..BLOCK {
                            let position = block * BLOCK + key;
                            step(self, position, places.get(key)).or(Err(position))?;
                        }
                    }
                    Ok(())
                },
            )?;
        }
        for (position, key) in (blocks.len() * BLOCK..).zip(rest) {
            step(self, position, self.place(key)).or(Err(position))?;
        }
        Ok(())
    }

    /// [`place`](Self::place), without a borrow of the filter.
    fn locator<K: Key<H>>(&self) -> impl Fn(&K) -> Place + Copy + use<F, S, H, K> {
        let (scheme, buckets) = (self.scheme, self.buckets() as u32);
        move |key| Place::of::<F>(key.digest(&scheme).bits(), buckets)
    }
}

/// Whether `keys` are too few to repay a journal, which they then begin only if one needs a note.
#[inline(always)]
fn is_short<K>(keys: &[K]) -> bool {
    simd::AVAILABLE && keys.len() < BLOCK
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use crate::base::simd::testing::assert_backends_agree;
    use crate::cuckoo::{BorrowedCuckooFilter, Fingerprint};

    fn check<F: Fingerprint>(buckets: usize) {
        let keys: Vec<u32> = (0..1000).map(|i| i * i % 997).collect();
        let (early, late) = keys.split_at(150);
        let fill = |batched: bool| {
            let mut slots = vec![[F::VACANT; 4]; buckets];
            let mut filter = BorrowedCuckooFilter::new(&mut slots).unwrap();
            let (mut found, mut new) = (vec![false; late.len()], vec![false; late.len()]);
            if batched {
                filter.insert_all(early).unwrap();
                filter.contains_each(late, &mut found).unwrap();
                filter.insert_each_if_absent(late, &mut new).unwrap();
            } else {
                early.iter().for_each(|key| filter.insert(key).unwrap());
                found = late.iter().map(|key| filter.contains(key)).collect();
                let insert = |key| filter.insert_if_absent(key).unwrap();
                new = late.iter().map(insert).collect();
            }
            (filter.len(), slots, found, new)
        };
        assert!(assert_backends_agree(|| fill(true)) == fill(false));
    }

    #[test]
    fn every_backend_matches_single_calls_when_crowded_and_when_prefetching() {
        for buckets in [133, 140_001] {
            check::<u8>(buckets);
            check::<u16>(buckets);
        }
    }
}
