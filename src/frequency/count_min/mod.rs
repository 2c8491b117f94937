//! Count-Min: how often did this key occur?

mod batch;
mod codec;
mod construct;
pub(crate) mod layout;
pub(crate) mod size;
mod sketch;

#[cfg(feature = "alloc")]
pub use construct::HeapCountMin;
pub use construct::{BorrowedCountMin, CountMin};
pub use sketch::CountMinIn;
