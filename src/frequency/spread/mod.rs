//! Spread: which keys have the most distinct partners?

mod bucket;
mod codec;
mod construct;
mod merge;
mod pool;
mod ranking;
pub(crate) mod size;
mod sketch;

pub use bucket::Bucket;
pub use construct::*;
pub use ranking::Entry;
pub use sketch::SpreadIn;
