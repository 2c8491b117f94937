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
pub use construct::*;
pub use layer::Layer;
pub use sketch::ScalableBloomFilterIn;
