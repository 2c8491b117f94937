//! The shared sketches, held to their plain forms and to exact answers, on real threads.

#![cfg(feature = "alloc")]

mod bitmap;
mod bloom;
mod clearing;
mod count_min;
mod exa_log_log;
mod histogram;
mod hll;
mod stress;
