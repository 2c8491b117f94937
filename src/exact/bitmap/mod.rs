//! Bitmap: one bit for each number, and small integers packed into the same bytes.

mod codec;
mod combine;
mod construct;
mod field;
pub(crate) mod layout;
mod scan;
pub(crate) mod size;
mod sketch;

pub use construct::*;
pub use field::{Field, Overflow};
pub use sketch::BitmapIn;
