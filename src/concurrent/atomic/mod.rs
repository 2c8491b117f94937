//! Sketches that many threads, or an interrupt and a main loop, feed through `&self`.
//!
//! Each has the dimensions, the memory and the error of its plain form, and once writers finish,
//! exactly its state. An empty one is all zeros, so a `static` takes no room in the binary. To
//! encode one, or for any query that it lacks, take a snapshot. The plain forms cite the papers.
//!
//! They are lock-free: an update retries only because another has succeeded or, on ARM and RISC-V,
//! because it was interrupted. It never waits for a thread that is paused.
//!
//! On a CPU without compare-and-swap, such as Cortex-M0, this module needs the `portable-atomic`
//! feature, and each step is then a critical section instead.
//!
//! # Reading while others write
//!
//! A query or a snapshot reads one cell at a time. It reflects every update that happened before
//! it began, and any part of those that run meanwhile. A sketch is not a lock: it does not order
//! the memory around it.
//!
//! # Draining
//!
//! `drain_into` empties each cell with one atomic swap, so every update to a cell is either in the
//! target or still in the sketch. All drains merged with what remains give exactly the sketch of
//! the whole stream. One drain alone holds every update that ran wholly between the previous drain
//! and itself. A Count-Min or Bloom update that overlaps a drain has several cells, and can be
//! split between the two sides.

mod batch;
mod bitmap;
mod block_bloom;
mod bloom;
pub(crate) mod cell;
mod count_min;
mod dedup;
mod exa_log_log;
mod histogram;
mod hll;
#[cfg(all(test, feature = "loom"))]
pub(crate) mod loom_models;
mod methods;
pub(crate) mod sweep;
mod writer;

pub use bitmap::*;
pub use block_bloom::*;
pub use bloom::*;
pub use cell::{AtomicCell, AtomicInteger};
pub use count_min::*;
pub use exa_log_log::*;
pub use histogram::*;
pub use hll::*;
pub use writer::BufferedWriter;
