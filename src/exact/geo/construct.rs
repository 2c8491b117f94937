//! The three forms, and how each is built.

use super::members::Members;
use super::size::MAX_GEO_CAPACITY;
use super::tree::Tree;
use super::{GeoIndexIn, Node};
use crate::base::error::{Error, Result, ensure};
use crate::base::forms::constructors;
use crate::hash::{ConstScheme, NativeScheme, Standard};
use crate::keys::stored_key::StoredKey;

/// A geo index of up to `CAPACITY` members of type `K`, inline. The methods are on [`GeoIndexIn`].
///
/// `CAPACITY` is any number under 2^28; [`size`](crate::size) finds it from a budget. Zero does not
/// compile:
///
/// ```compile_fail,E0080
/// let depots = sketchlet::GeoIndex::<u32, 0>::new();
/// ```
pub type GeoIndex<K, const CAPACITY: usize, H = Standard> = GeoIndexIn<[Node<K>; CAPACITY], H>;

/// A geo index in the caller's nodes. The methods are on [`GeoIndexIn`].
pub type BorrowedGeoIndex<'a, K, H = Standard> = GeoIndexIn<&'a mut [Node<K>], H>;

/// A geo index on the heap, sized at run time. The methods are on [`GeoIndexIn`].
#[cfg(feature = "alloc")]
pub type HeapGeoIndex<K, H = Standard> = GeoIndexIn<alloc::boxed::Box<[Node<K>]>, H>;

const fn is_valid(capacity: usize) -> bool {
    matches!(capacity, 1..=MAX_GEO_CAPACITY)
}

fn check_size(capacity: usize) -> Result<()> {
    ensure(
        is_valid(capacity),
        Error::InvalidSize("a geo index has room for 1 to 2^28 - 1 members"),
    )
}

impl<S, H> GeoIndexIn<S, H> {
    const fn in_empty(nodes: S, scheme: H) -> Self {
        Self {
            nodes,
            tree: Tree::EMPTY,
            members: Members::EMPTY,
            scheme,
        }
    }
}

constructors! {
    inline[K: StoredKey, const CAPACITY: usize, H: NativeScheme + ConstScheme]
        GeoIndex<K, CAPACITY, H>;

    /// An empty index in `nodes`, which it clears. Each has room for one member.
    ///
    /// # Errors
    /// Unless their number is from 1 to 2^28 - 1.
    borrowed['a, K: StoredKey] BorrowedGeoIndex<'a, K>, new(nodes: &'a mut [Node<K>]);

    /// An empty index with room for `capacity` members.
    ///
    /// # Errors
    /// Unless `capacity` is from 1 to 2^28 - 1, and there is memory for it.
    heap[K: StoredKey] HeapGeoIndex<K>, new(capacity: usize);
}

impl<K: StoredKey, const CAPACITY: usize, H: NativeScheme> GeoIndex<K, CAPACITY, H> {
    /// An empty index that hashes its members with `scheme`.
    pub const fn with_scheme(scheme: H) -> Self {
        const {
            assert!(
                is_valid(CAPACITY),
                "a geo index's size is the most members that it holds, from 1 to 2^28 - 1: \
                 write GeoIndex<u32, 1000>"
            );
        };
        Self::in_empty([Node::EMPTY; CAPACITY], scheme)
    }
}

impl<'a, K: StoredKey, H: NativeScheme> BorrowedGeoIndex<'a, K, H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(nodes: &'a mut [Node<K>], scheme: H) -> Result<Self> {
        check_size(nodes.len())?;
        nodes.fill_with(|| Node::EMPTY);
        Ok(Self::in_empty(nodes, scheme))
    }
}

#[cfg(feature = "alloc")]
impl<K: StoredKey, H: NativeScheme> HeapGeoIndex<K, H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(capacity: usize, scheme: H) -> Result<Self> {
        check_size(capacity)?;
        let nodes = crate::storage::filled(capacity, || Node::EMPTY)?;
        Ok(Self::in_empty(nodes, scheme))
    }

    /// Raises the capacity to `capacity`, if it is lower, by copying every member.
    ///
    /// # Errors
    /// As `new`.
    pub fn grow(&mut self, capacity: usize) -> Result<()> {
        if capacity > self.capacity() {
            let mut larger = Self::with_scheme(capacity, self.scheme)?;
            larger.merge(self)?;
            *self = larger;
        }
        Ok(())
    }
}
