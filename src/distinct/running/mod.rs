//! A running estimate: the distinct keys of one stream, read in constant time.

mod construct;
pub(crate) mod counter;
mod sketch;
mod total;

pub use construct::{RunningExaLogLog, RunningHyperLogLog};
pub use counter::DistinctCounter;
pub use sketch::Running;
