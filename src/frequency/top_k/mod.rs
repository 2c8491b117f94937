//! Top-K: which keys are the heaviest?

mod bucket;
mod codec;
mod construct;
mod merge;
mod ranking;
pub(crate) mod size;
mod sketch;

pub use bucket::Bucket;
pub use construct::*;
pub use ranking::Entry;
pub use sketch::TopKIn;
