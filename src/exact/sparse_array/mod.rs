//! Sparse array: values at far-apart indices, and a ring of the latest ones.

mod codec;
mod construct;
mod layout;
mod range;
mod ring;
mod sketch;
mod value;

#[cfg(feature = "alloc")]
pub use construct::HeapSparseArray;
pub use construct::{BorrowedSparseArray, SparseArray};
pub use layout::Slot;
pub use sketch::SparseArrayIn;
pub use value::{Number, Value};
