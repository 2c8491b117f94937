//! From an error target or a memory budget to a sketch's dimensions.
//!
//! Each function is `const`, so it can stand in a type, and a sketch stored at that size fits the
//! same type in every later release. Where no sketch can meet the request it returns 0, which every constructor refuses.
//!
//! ```
//! use sketchlet::{BloomFilter, HyperLogLog, size};
//!
//! type Users = HyperLogLog<{ size::hll_registers(0.01) }>;
//! type Seen = BloomFilter<{ size::bloom_bytes(10_000, 0.01) }, { size::bloom_hashes(0.01) }>;
//! assert_eq!((size_of::<Users>(), size_of::<Seen>()), (16_384, 12_064));
//! ```

mod bitmap;
pub(crate) mod block_bloom;
mod bloom;
mod count_min;
pub(crate) mod cuckoo;
pub(crate) mod exa_log_log;
pub(crate) mod geo;
pub(crate) mod histogram;
mod hll;
pub(crate) mod limits;
pub(crate) mod rate_limiter;
pub(crate) mod recent;
pub(crate) mod scalable_bloom;
pub(crate) mod spread;
pub(crate) mod t_digest;
mod top_k;
pub(crate) mod window;

pub use bitmap::*;
pub use block_bloom::*;
pub use bloom::*;
pub use count_min::*;
pub use cuckoo::*;
pub use exa_log_log::*;
pub use geo::*;
pub use histogram::*;
pub use hll::*;
pub use rate_limiter::*;
pub use recent::*;
pub use scalable_bloom::*;
pub use spread::*;
pub use t_digest::*;
pub use top_k::*;
pub use window::*;

/// Whether `rate` is a probability or a relative error that a sketch can aim at. NaN is not.
const fn is_rate(rate: f64) -> bool {
    rate >= f64::MIN_POSITIVE && rate < 1.0
}

/// `count`, or 0 if it is above `limit`.
const fn at_most(count: u64, limit: usize) -> usize {
    if count <= limit as u64 {
        count as usize
    } else {
        0
    }
}
