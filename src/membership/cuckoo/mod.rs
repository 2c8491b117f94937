//! Cuckoo filter: has this key been seen, and not removed since?

mod batch;
mod bucket;
mod codec;
mod construct;
mod journal;
pub(crate) mod layout;
mod merge;
pub(crate) mod size;
mod sketch;
mod table;

pub use crate::keys::fingerprint::Fingerprint;
pub use construct::*;
pub use sketch::CuckooFilterIn;
