//! Merging: all of the other filter's fingerprints, or none.

use super::journal::{Journal, should_fit};
use super::{CuckooFilterIn, table};
use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::base::pane::pane;
use crate::hash::{ConstScheme, NativeScheme};
use crate::keys::fingerprint::{Fingerprint, SLOTS};
use crate::storage::{Storage, StorageMut};

impl<F: Fingerprint, S: StorageMut<Cell = [F; SLOTS]>, H: NativeScheme> CuckooFilterIn<S, H> {
    /// Inserts every copy that `other` holds, so a key in both filters is then here twice.
    ///
    /// # Errors
    /// If the seeds or the sizes differ, or the keys do not all fit. Every slot is then as it was.
    ///
    /// To undo a merge, the filter notes each insert that displaces a key. The heap form allocates
    /// for that. The others keep 1,024 notes on the stack, or 16 in firmware and kernels. They
    /// refuse a merge that needs more, unless the keys are within the load that
    /// [`cuckoo_buckets`](crate::size::cuckoo_buckets) plans for, counting extra for repeats. If
    /// such a merge fails all the same, the filter holds just the keys that it held and gives the
    /// same answers, but they may be in other slots.
    pub fn merge(
        &mut self,
        other: &CuckooFilterIn<impl Storage<Cell = [F; SLOTS]>, H>,
    ) -> Result<()> {
        self.merge_each(core::iter::once(other))
    }

    /// Merges all of `others`, or none.
    pub(crate) fn merge_each<'a, T: Storage<Cell = [F; SLOTS]> + 'a>(
        &mut self,
        others: impl Iterator<Item = &'a CuckooFilterIn<T, H>> + Clone,
    ) -> Result<()>
    where
        H: 'a,
        F: 'a,
    {
        let mut len = self.len();
        for other in others.clone() {
            ensure(self.scheme == other.scheme, Error::SeedMismatch)?;
            ensure_same("buckets", self.buckets(), other.buckets())?;
            len = len.saturating_add(other.len());
        }
        ensure(len <= self.capacity(), Error::Full)?;
        // By index, as undoing goes through them backwards.
        let indices = 0..others.clone().count();
        let tables = indices.filter_map(|index| Some(others.clone().nth(index)?.slots()));
        // Weighing the keys costs more than most merges, so it waits until the notes run out.
        let mut journal = Journal::new(self.len, false);
        let outcome = self.insert_tables(tables.clone(), &mut journal);
        if journal.overflowed && should_fit(load(self.slots(), tables.clone()), self.capacity()) {
            journal.expects_success = true;
            return self.insert_tables(tables, &mut journal);
        }
        outcome
    }

    #[inline(never)]
    fn insert_tables<'a>(
        &mut self,
        theirs: impl DoubleEndedIterator<Item = &'a [[F; SLOTS]]> + Clone,
        journal: &mut Journal,
    ) -> Result<()>
    where
        F: 'a,
    {
        let places = || theirs.clone().flat_map(table::places);
        let outcome = places().try_for_each(|place| self.insert_noting(place, journal));
        outcome.inspect_err(|_| self.roll_back(journal, places()))
    }
}

/// The number of different keys that would be as hard to place as those of all tables. Copies
/// share their buckets, so pairs of them fill a table to under 90%, and fours to under half.
#[inline(never)]
fn load<'a, F: Fingerprint + 'a>(
    ours: &[[F; SLOTS]],
    theirs: impl Iterator<Item = &'a [[F; SLOTS]]> + Clone,
) -> usize {
    let mut eighths = 0u64;
    let sides = theirs.map(|side| -> &[_] { side }).chain([ours]);
    for side in sides.clone() {
        for place in table::places(side) {
            let copies: usize = sides.clone().map(|side| table::count(side, place)).sum();
            let room = SLOTS << usize::from(place.first != place.second);
            if copies > room {
                return usize::MAX;
            }
            eighths += 8 + copies.saturating_sub(1).pow(2) as u64;
        }
    }
    usize::try_from(eighths / 8).unwrap_or(usize::MAX)
}

pane! {
    impl[F: Fingerprint, S: StorageMut<Cell = [F; SLOTS]>, H: NativeScheme] CuckooFilterIn<S, H> {
        fn check_alike(&self, other: &Self) -> Result<()> {
            ensure(self.scheme == other.scheme, Error::SeedMismatch)?;
            ensure_same("buckets", self.buckets(), other.buckets())
        }

        fn merge_all<'a>(&mut self, others: impl Iterator<Item = &'a Self> + Clone) -> Result<()>
        where
            Self: 'a,
        {
            self.merge_each(others)
        }
    }
    inline[const N: usize, F: Fingerprint, H: NativeScheme + ConstScheme] super::CuckooFilter<N, F, H>
}
