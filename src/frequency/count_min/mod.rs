//! Count-Min: how often did this key occur?

mod batch;
mod codec;
mod construct;
pub(crate) mod layout;
pub(crate) mod size;
mod sketch;

pub use construct::*;
pub use sketch::CountMinIn;
