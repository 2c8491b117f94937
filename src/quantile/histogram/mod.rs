//! Histogram: percentiles of integers, to a guaranteed relative error.

mod codec;
mod construct;
pub(crate) mod layout;
pub(crate) mod quantile;
mod query;
pub(crate) mod size;
mod sketch;

#[cfg(feature = "alloc")]
pub use construct::HeapHistogram;
pub use construct::{BorrowedHistogram, Histogram};
pub use sketch::HistogramIn;
