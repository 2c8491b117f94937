//! Taking back a run of inserts, slot for slot, when a later one is refused.
//!
//! Different tables can give the same table after an insert, so undoing one needs memory. Most
//! inserts need none, and only the others are noted. The heap form notes any number. The others
//! have a fixed number on the stack, and go past it only with a run that is expected to fit.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::CuckooFilterIn;
use super::layout::Place;
use super::table::{self, Route};
use crate::base::error::{Error, Result};
use crate::base::simd;
use crate::hash::NativeScheme;
use crate::keys::fingerprint::{Fingerprint, SLOTS};
use crate::storage::StorageMut;

/// A note takes 12 bytes. Firmware and kernels, which have neither vectors nor an operating system
/// under them, have small stacks.
const STACK_NOTES: usize = if simd::AVAILABLE || cfg!(target_os = "linux") {
    1024
} else {
    16
};

/// The route of the insert that brought the filter to `len` keys.
#[derive(Clone, Copy)]
struct Note {
    len: u32,
    route: Route,
}

/// The notes on one run of inserts.
pub(super) struct Journal {
    start_len: u32,
    /// Whether to go on, and not refuse, if a note finds no room.
    pub(super) expects_success: bool,
    /// Whether a note has found no room.
    pub(super) overflowed: bool,
    first: heapless::Vec<Note, STACK_NOTES>,
    #[cfg(feature = "alloc")]
    rest: Vec<Note>,
}

impl Journal {
    #[inline(always)]
    pub(super) const fn new(start_len: u32, expects_success: bool) -> Self {
        Self {
            start_len,
            expects_success,
            overflowed: false,
            first: heapless::Vec::new(),
            #[cfg(feature = "alloc")]
            rest: Vec::new(),
        }
    }

    /// Returns whether the run may go on.
    #[cold]
    fn push(&mut self, note: Note, may_allocate: bool) -> bool {
        if self.first.push(note).is_ok() {
            return true;
        }
        if may_allocate {
            #[cfg(feature = "alloc")]
            if self.rest.try_reserve(1).is_ok() {
                self.rest.push(note);
                return true;
            }
        }
        self.overflowed = true;
        self.expects_success
    }

    /// The route of the latest insert, which brought the filter to `len` keys.
    fn pop(&mut self, len: u32) -> Route {
        #[cfg(feature = "alloc")]
        if let Some(note) = self.rest.pop_if(|note| note.len == len) {
            return note.route;
        }
        let is_noted = self.first.last().is_some_and(|note| note.len == len);
        let note = is_noted.then(|| self.first.pop()).flatten();
        note.map_or(Route::Evident, |note| note.route)
    }
}

/// Whether `keys` different keys are expected to fit in `slots` slots. It allows a little more than
/// [`cuckoo_buckets`](crate::size::cuckoo_buckets) plans for, and uses no floating point.
pub(super) fn should_fit(keys: usize, slots: usize) -> bool {
    keys <= slots && keys + keys / 22 + 2 * keys.isqrt() + 16 <= slots
}

impl<F: Fingerprint, S: StorageMut<Cell = [F; SLOTS]>, H: NativeScheme> CuckooFilterIn<S, H> {
    /// An insert that [`roll_back`](Self::roll_back) can take back.
    #[inline(always)]
    pub(super) fn insert_noting(&mut self, place: Place, journal: &mut Journal) -> Result<()> {
        if self.insert_evidently(place) {
            return Ok(());
        }
        core::hint::cold_path();
        let route = table::insert_routed(self.buckets.cells_mut(), place).ok_or(Error::Full)?;
        self.len += 1;
        let len = self.len;
        if route != Route::Evident && !journal.push(Note { len, route }, S::ON_HEAP) {
            self.undo(place, route);
            return Err(Error::Full);
        }
        Ok(())
    }

    /// Inserts only if that is sure to need no note, and returns whether it did.
    #[inline(always)]
    pub(super) fn insert_evidently(&mut self, place: Place) -> bool {
        !table::leads_first(self.slots(), place) && self.insert_if_room(place)
    }

    /// Takes back the inserts since `journal` began, which `inserted` starts with.
    #[cold]
    pub(super) fn roll_back(
        &mut self,
        journal: &mut Journal,
        inserted: impl DoubleEndedIterator<Item = Place> + Clone,
    ) {
        let done = self.len.saturating_sub(journal.start_len) as usize;
        let never_reached = inserted.clone().count().saturating_sub(done);
        for place in inserted.rev().skip(never_reached) {
            if journal.overflowed && journal.expects_success {
                // With notes missing, the keys and the answers are restored, but not their slots.
                self.remove_at(place);
            } else {
                self.undo(place, journal.pop(self.len));
            }
        }
    }

    #[inline(always)]
    fn undo(&mut self, place: Place, route: Route) {
        table::undo(self.buckets.cells_mut(), place, route);
        self.len -= 1;
    }
}
