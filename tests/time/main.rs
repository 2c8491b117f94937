//! What runs on the caller's clock.

#[path = "../common/mod.rs"]
mod common;

mod rate_limiter;
mod recent;
mod window;
