//! The three forms, and how each is built.

use super::size::{MAX_T_DIGEST_SLOTS, MIN_T_DIGEST_SLOTS};
use super::{Slot, TDigestIn};
use crate::base::error::{Error, Result, ensure};

/// A t-digest of `SLOTS` centroids, inline. The methods are on [`TDigestIn`].
///
/// `SLOTS` is any number from 30 to 4,096; [`size`](crate::size) finds it from a budget. A number
/// of bytes in its place does not compile:
///
/// ```compile_fail,E0080
/// let totals = sketchlet::TDigest::<8192>::new(); // Write 255.
/// ```
pub type TDigest<const SLOTS: usize = 255> = TDigestIn<[Slot; SLOTS]>;

/// A t-digest in the caller's slots. The methods are on [`TDigestIn`].
pub type BorrowedTDigest<'a> = TDigestIn<&'a mut [Slot]>;

/// A t-digest on the heap, sized at run time. The methods are on [`TDigestIn`].
#[cfg(feature = "alloc")]
pub type HeapTDigest = TDigestIn<alloc::boxed::Box<[Slot]>>;

const fn is_valid(slots: usize) -> bool {
    matches!(slots, MIN_T_DIGEST_SLOTS..=MAX_T_DIGEST_SLOTS)
}

pub(super) fn check_size(slots: usize) -> Result<()> {
    ensure(
        is_valid(slots),
        Error::InvalidSize("a t-digest has from 30 to 4096 slots"),
    )
}

impl<S> TDigestIn<S> {
    const fn in_vacant(slots: S) -> Self {
        Self {
            count: 0,
            len: 0,
            slots,
        }
    }
}

impl<const SLOTS: usize> TDigest<SLOTS> {
    /// An empty digest.
    pub const fn new() -> Self {
        const {
            assert!(
                is_valid(SLOTS),
                "a t-digest's size is its number of 32-byte slots, from 30 to 4096: \
                 for 8 KiB, write TDigest<{{ size::t_digest_slots_within(8192) }}>"
            );
        };
        Self::in_vacant([Slot::EMPTY; SLOTS])
    }
}

impl<const SLOTS: usize> Default for TDigest<SLOTS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> BorrowedTDigest<'a> {
    /// An empty digest in `slots`, which it clears.
    ///
    /// # Errors
    /// Unless their number is from 30 to 4,096.
    pub fn new(slots: &'a mut [Slot]) -> Result<Self> {
        check_size(slots.len())?;
        slots.fill(Slot::EMPTY);
        Ok(Self::in_vacant(slots))
    }
}

#[cfg(feature = "alloc")]
impl HeapTDigest {
    /// An empty digest of this many slots.
    ///
    /// # Errors
    /// Unless `slots` is from 30 to 4,096, and there is memory for them.
    pub fn new(slots: usize) -> Result<Self> {
        check_size(slots)?;
        crate::storage::filled(slots, || Slot::EMPTY).map(Self::in_vacant)
    }
}
