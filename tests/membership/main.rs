//! Seen before?

#[path = "../common/mod.rs"]
mod common;

mod block_bloom;
mod bloom;
mod cuckoo;
mod scalable_bloom;
