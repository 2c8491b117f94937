//! The three forms, and how each is built.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};

use super::{Slot, SparseArrayIn, Value};
use crate::base::error::{Error, Result, ensure};

/// A sparse array with room for `SLOTS` values, inline. The methods are on [`SparseArrayIn`].
///
/// Zero slots do not compile:
///
/// ```compile_fail,E0080
/// let sales = sketchlet::SparseArray::<u32, 0>::new();
/// ```
pub type SparseArray<V, const SLOTS: usize> = SparseArrayIn<[Slot<V>; SLOTS]>;

/// A sparse array in the caller's slots. The methods are on [`SparseArrayIn`].
pub type BorrowedSparseArray<'a, V> = SparseArrayIn<&'a mut [Slot<V>]>;

/// A sparse array on the heap, sized at run time. The methods are on [`SparseArrayIn`].
#[cfg(feature = "alloc")]
pub type HeapSparseArray<V> = SparseArrayIn<Box<[Slot<V>]>>;

fn check_size(slots: usize) -> Result<()> {
    let rule = "a sparse array has at least one slot";
    ensure(slots > 0, Error::InvalidSize(rule))
}

impl<S> SparseArrayIn<S> {
    const fn over(slots: S) -> Self {
        Self {
            cursor: 0,
            count: 0,
            slots,
        }
    }
}

impl<V: Value, const SLOTS: usize> SparseArray<V, SLOTS> {
    /// An empty array.
    pub const fn new() -> Self {
        const {
            assert!(
                SLOTS > 0,
                "a sparse array's size is the most values that it holds, at least 1: \
                 for a year of days, write SparseArray<u32, 366>"
            );
        };
        Self::over([Slot::EMPTY; SLOTS])
    }
}

impl<V: Value, const SLOTS: usize> Default for SparseArray<V, SLOTS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, V: Value> BorrowedSparseArray<'a, V> {
    /// An empty array in `slots`, which it clears.
    ///
    /// # Errors
    /// If there are none.
    pub fn new(slots: &'a mut [Slot<V>]) -> Result<Self> {
        check_size(slots.len())?;
        slots.fill(Slot::EMPTY);
        Ok(Self::over(slots))
    }
}

#[cfg(feature = "alloc")]
impl<V: Value> HeapSparseArray<V> {
    /// An empty array with room for `slots` values.
    ///
    /// # Errors
    /// Unless `slots` is at least 1, and there is memory for them.
    pub fn new(slots: usize) -> Result<Self> {
        check_size(slots)?;
        crate::storage::filled(slots, || Slot::EMPTY).map(Self::over)
    }

    /// Raises the capacity to `slots`, if it is lower. Nothing else makes an array grow.
    ///
    /// # Errors
    /// Unless there is memory for them.
    pub fn grow(&mut self, slots: usize) -> Result<()> {
        let more = slots.saturating_sub(self.capacity());
        let mut all = Vec::from(core::mem::take(&mut self.slots));
        let reserved = all.try_reserve_exact(more);
        if reserved.is_ok() {
            all.resize(all.len() + more, Slot::EMPTY);
        }
        self.slots = all.into_boxed_slice();
        reserved.map_err(|_| Error::OutOfMemory)
    }
}
