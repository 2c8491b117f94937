//! What the XDP program and its loader share: the settings, and the values of the maps.
#![no_std]

mod limit;
mod source;
mod tally;

pub use limit::{Bucket, Limit, Nanos};
pub use source::{Secret, Sources};
pub use tally::{SLOTS, Tally, Verdict};

/// What the loader fixes before the verifier sees the program.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Settings {
    /// Which addresses count as one source.
    pub sources: Sources,
    /// Where a source lands.
    pub secret: Secret,
    /// When a source is dropped.
    pub limit: Limit,
}
