//! What threads share.

#[path = "../common/mod.rs"]
mod common;

mod atomic;
mod sharded;
