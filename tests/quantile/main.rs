//! What is the p99?

#[path = "../common/mod.rs"]
mod common;

mod histogram;
mod t_digest;
