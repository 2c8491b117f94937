//! The three forms, and how each is built.

use super::size::MAX_TOP_K_BUCKETS;
use super::{Bucket, TopKIn};
use crate::base::counter::Counter;
use crate::base::error::{Error, Result, ensure};
use crate::base::forms::constructors;
use crate::hash::{ConstScheme, NativeScheme, Standard};
use crate::keys::stored_key::StoredKey;

/// A Top-K sketch of `BUCKETS` buckets of eight keys, inline. The methods are on [`TopKIn`].
///
/// `BUCKETS` is any number up to 2^24; [`size`](crate::size) finds it from the length of the list
/// that you want, or from a budget. Zero does not compile:
///
/// ```compile_fail,E0080
/// let top = sketchlet::TopK::<u64, 0>::new();
/// ```
pub type TopK<K, const BUCKETS: usize, C = u32, H = Standard> = TopKIn<[Bucket<K, C>; BUCKETS], H>;

/// A Top-K sketch in the caller's buckets. The methods are on [`TopKIn`].
pub type BorrowedTopK<'a, K, C = u32, H = Standard> = TopKIn<&'a mut [Bucket<K, C>], H>;

/// A Top-K sketch on the heap, sized at run time. The methods are on [`TopKIn`].
#[cfg(feature = "alloc")]
pub type HeapTopK<K, C = u32, H = Standard> = TopKIn<alloc::boxed::Box<[Bucket<K, C>]>, H>;

const fn is_valid(buckets: usize) -> bool {
    matches!(buckets, 1..=MAX_TOP_K_BUCKETS)
}

pub(super) fn check_size(buckets: usize) -> Result<()> {
    ensure(
        is_valid(buckets),
        Error::InvalidSize("a Top-K has from 1 to 2^24 buckets"),
    )
}

constructors! {
    inline[K: StoredKey, const BUCKETS: usize, C: Counter, H: NativeScheme + ConstScheme]
        TopK<K, BUCKETS, C, H>;

    /// An empty sketch in `buckets`, which it clears.
    ///
    /// # Errors
    /// Unless their number is from 1 to 2^24.
    borrowed['a, K: StoredKey, C: Counter] BorrowedTopK<'a, K, C>,
        new(buckets: &'a mut [Bucket<K, C>]);

    /// An empty sketch of this many buckets of eight keys.
    ///
    /// # Errors
    /// Unless `buckets` is from 1 to 2^24, and there is memory for them.
    heap[K: StoredKey, C: Counter] HeapTopK<K, C>, new(buckets: usize);
}

impl<K: StoredKey, const BUCKETS: usize, C: Counter, H: NativeScheme> TopK<K, BUCKETS, C, H> {
    /// An empty sketch that hashes with `scheme`.
    pub const fn with_scheme(scheme: H) -> Self {
        const {
            assert!(
                is_valid(BUCKETS),
                "a Top-K's size is its number of eight-key buckets, from 1 to 2^24: \
                 for a top ten, write TopK<u64, {{ size::top_k_buckets(10) }}>"
            );
        };
        Self {
            buckets: [Bucket::EMPTY; BUCKETS],
            scheme,
        }
    }
}

impl<'a, K: StoredKey, C: Counter, H: NativeScheme> BorrowedTopK<'a, K, C, H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(buckets: &'a mut [Bucket<K, C>], scheme: H) -> Result<Self> {
        check_size(buckets.len())?;
        let mut sketch = Self { buckets, scheme };
        sketch.clear();
        Ok(sketch)
    }
}

#[cfg(feature = "alloc")]
impl<K: StoredKey, C: Counter, H: NativeScheme> HeapTopK<K, C, H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(buckets: usize, scheme: H) -> Result<Self> {
        check_size(buckets)?;
        let buckets = crate::storage::filled(buckets, || Bucket::EMPTY)?;
        Ok(Self { buckets, scheme })
    }
}
