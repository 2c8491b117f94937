//! Histogram: percentiles of integers, to a guaranteed relative error.

mod codec;
mod construct;
pub(crate) mod layout;
pub(crate) mod quantile;
mod query;
pub(crate) mod size;
mod sketch;
mod summary;

pub use construct::*;
pub use sketch::HistogramIn;
pub use summary::Bucket;
