//! t-digest: percentiles of any floats, sharpest in the tails.

mod centroid;
mod codec;
mod construct;
mod gaps;
mod ingest;
mod merge;
mod query;
pub(crate) mod size;
mod sketch;
mod slot;

pub use centroid::Centroid;
pub use construct::*;
pub use sketch::TDigestIn;
pub use slot::Slot;
