//! Bloom filter: has this key been seen?

mod batch;
mod codec;
pub(crate) mod construct;
pub(crate) mod layout;
pub(crate) mod size;
mod sketch;

pub use construct::*;
pub use sketch::BloomFilterIn;
