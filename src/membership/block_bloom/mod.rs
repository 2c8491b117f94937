//! Split-block Bloom filter: has this key been seen? One cache line answers.

mod batch;
mod codec;
mod construct;
pub(crate) mod layout;
pub(crate) mod size;
mod sketch;

pub use construct::*;
pub use layout::BlockScheme;
pub use sketch::BlockBloomFilterIn;

pub use crate::base::simd::blocks::Block;
