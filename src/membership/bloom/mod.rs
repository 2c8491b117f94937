//! Bloom filter: has this key been seen?

mod batch;
mod codec;
pub(crate) mod construct;
pub(crate) mod layout;
pub(crate) mod size;
mod sketch;

#[cfg(feature = "alloc")]
pub use construct::HeapBloomFilter;
pub use construct::{BloomFilter, BorrowedBloomFilter};
pub use sketch::BloomFilterIn;
