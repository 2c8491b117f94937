//! How often, and who is busiest?

#[path = "../common/mod.rs"]
mod common;

mod count_min;
mod spread;
mod top_k;
