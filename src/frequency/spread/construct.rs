//! The three forms, and how each is built.

use super::size::MAX_SPREAD_BUCKETS;
use super::{Bucket, SpreadIn};
use crate::base::error::{Error, Result, ensure};
use crate::base::forms::constructors;
use crate::hash::{ConstScheme, NativeScheme, Standard};
use crate::keys::stored_key::StoredKey;

/// A spread sketch of `BUCKETS` buckets of eight keys, inline. The methods are on [`SpreadIn`].
///
/// `BUCKETS` is any number up to 65,536; [`size`](crate::size) finds it from the length of the list
/// that you want, or from a budget. `REGISTERS`, a power of two from 32 to 1,024, is the size of
/// each listed key's counter. Other sizes do not compile:
///
/// ```compile_fail,E0080
/// let scanners = sketchlet::Spread::<u32, 0>::new();
/// ```
///
/// ```compile_fail,E0080
/// let scanners = sketchlet::Spread::<u32, 4, 6>::new(); // Write 64.
/// ```
pub type Spread<K, const BUCKETS: usize, const REGISTERS: usize = 64, H = Standard> =
    SpreadIn<[Bucket<K, REGISTERS>; BUCKETS], H>;

/// A spread sketch in the caller's buckets. The methods are on [`SpreadIn`].
pub type BorrowedSpread<'a, K, const REGISTERS: usize = 64, H = Standard> =
    SpreadIn<&'a mut [Bucket<K, REGISTERS>], H>;

/// A spread sketch on the heap, with its buckets chosen at run time. The methods are on
/// [`SpreadIn`].
#[cfg(feature = "alloc")]
pub type HeapSpread<K, const REGISTERS: usize = 64, H = Standard> =
    SpreadIn<alloc::boxed::Box<[Bucket<K, REGISTERS>]>, H>;

pub(super) const fn check_size(buckets: usize) -> Result<()> {
    ensure(
        matches!(buckets, 1..=MAX_SPREAD_BUCKETS),
        Error::InvalidSize("a spread sketch has from 1 to 65536 buckets"),
    )
}

constructors! {
    inline[K: StoredKey, const BUCKETS: usize, const REGISTERS: usize, H: NativeScheme + ConstScheme]
        Spread<K, BUCKETS, REGISTERS, H>;

    /// An empty sketch in `buckets`, which it clears.
    ///
    /// # Errors
    /// Unless their number is from 1 to 65,536.
    borrowed['a, K: StoredKey, const REGISTERS: usize] BorrowedSpread<'a, K, REGISTERS>,
        new(buckets: &'a mut [Bucket<K, REGISTERS>]);

    /// An empty sketch of this many buckets of eight keys.
    ///
    /// # Errors
    /// Unless `buckets` is from 1 to 65,536, and there is memory for them.
    heap[K: StoredKey, const REGISTERS: usize] HeapSpread<K, REGISTERS>, new(buckets: usize);
}

impl<K: StoredKey, const BUCKETS: usize, const REGISTERS: usize, H: NativeScheme>
    Spread<K, BUCKETS, REGISTERS, H>
{
    /// An empty sketch that hashes with `scheme`.
    pub const fn with_scheme(scheme: H) -> Self {
        const {
            assert!(
                check_size(BUCKETS).is_ok(),
                "a spread sketch's size is its number of eight-key buckets, from 1 to 65536: \
                 for a top twenty, write Spread<Ipv4Addr, {{ size::spread_buckets(20) }}>"
            );
        };
        Self {
            buckets: [Bucket::EMPTY; BUCKETS],
            scheme,
        }
    }
}

impl<'a, K: StoredKey, const REGISTERS: usize, H: NativeScheme>
    BorrowedSpread<'a, K, REGISTERS, H>
{
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(buckets: &'a mut [Bucket<K, REGISTERS>], scheme: H) -> Result<Self> {
        check_size(buckets.len())?;
        buckets.iter_mut().for_each(Bucket::clear);
        Ok(Self { buckets, scheme })
    }
}

#[cfg(feature = "alloc")]
impl<K: StoredKey, const REGISTERS: usize, H: NativeScheme> HeapSpread<K, REGISTERS, H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(buckets: usize, scheme: H) -> Result<Self> {
        check_size(buckets)?;
        let buckets = crate::storage::filled(buckets, || Bucket::EMPTY)?;
        Ok(Self { buckets, scheme })
    }
}
