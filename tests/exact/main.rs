//! The exact types that follow Redis's.

#[path = "../common/mod.rs"]
mod common;

mod bit_fields;
mod bitmap;
mod geo;
mod sparse_array;
