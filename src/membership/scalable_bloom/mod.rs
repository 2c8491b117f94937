//! Scalable Bloom filter: has this key been seen, when the number of keys is not known in advance?

mod budget;
mod codec;
mod construct;
mod layer;
pub(crate) mod size;
mod sketch;

pub use budget::Budget;
#[cfg(feature = "alloc")]
pub use budget::Growing;
#[cfg(feature = "alloc")]
pub use construct::HeapScalableBloomFilter;
pub use construct::{BorrowedScalableBloomFilter, ScalableBloomFilter};
pub use layer::Layer;
pub use sketch::ScalableBloomFilterIn;
