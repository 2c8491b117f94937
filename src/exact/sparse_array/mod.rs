//! Sparse array: values at far-apart indices, and a ring of the latest ones.

mod codec;
mod construct;
mod layout;
mod range;
mod ring;
mod sketch;
mod value;

pub use construct::*;
pub use layout::Slot;
pub use sketch::SparseArrayIn;
pub use value::{Number, Value};
