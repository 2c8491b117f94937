//! Probabilistic sketches in memory fixed in advance, for firmware, eBPF and servers.
//!
//! ```
//! use sketchlet::{CountMin, HyperLogLog};
//!
//! let mut users = HyperLogLog::<4096>::new();
//! users.insert_all(&["ann", "bob", "ann"]);
//! assert_eq!(users.estimate(), 2);
//!
//! let mut hits = CountMin::<4096, 4>::new();
//! hits.add("/index.html", 3);
//! assert_eq!(hits.estimate("/index.html"), 3);
//! ```
//!
//! | Question | Sketch |
//! |---|---|
//! | How many distinct? | [`HyperLogLog`], [`ExaLogLog`], [`Running`] |
//! | How often? | [`CountMin`] |
//! | Who is busiest? Who has the most partners? | [`TopK`], [`Spread`] |
//! | Seen before? | [`BloomFilter`], [`BlockBloomFilter`], [`CuckooFilter`], [`ScalableBloomFilter`] |
//! | What is the p99? | [`Histogram`], [`TDigest`] |
//! | In the last hour? | [`Window`] |
//! | Seen in the last minute? | [`RecentFilter`] |
//! | Is this key over its limit? | [`RateLimiter`] |
//! | Exactly, as in Redis | [`Bitmap`], [`GeoIndex`], [`SparseArray`] |
//!
//! Each of those names is the inline form of a struct that also has borrowed and heap forms
//! ([`storage`]). [`size`] finds dimensions, [`Key`] says what can be counted, [`atomic`] has the
//! forms that threads share, and [`interop`] has the formats of Redis, DataSketches and Parquet.
//!
//! With no feature, the crate needs neither `std` nor an allocator. `alloc` adds the heap forms,
//! `defmt` adds logging, and `portable-atomic` serves CPUs without compare-and-swap.
//!
//! Every later release opens this one's encodings. A program that follows the manual and these
//! examples keeps working, unless the changelog gives an upgrade step.

#![no_std]
#![deny(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

// The groups are layers: no module imports from a later group, and no family imports another.
mod bounds;
mod counter;
mod error;
mod fingerprint;
mod math;
mod simd;
pub mod storage;

pub mod hash;
mod key;
pub mod size;
mod stored_key;
pub mod wire;

pub mod bitmap;
pub mod block_bloom;
pub mod bloom;
pub mod count_min;
pub mod cuckoo;
pub mod exa_log_log;
pub mod geo;
pub mod histogram;
pub mod hll;
pub mod sparse_array;
pub mod t_digest;
pub mod top_k;

#[cfg(any(target_has_atomic = "32", feature = "portable-atomic"))]
pub mod atomic;
#[cfg(any(target_has_atomic = "64", feature = "portable-atomic"))]
pub mod rate_limiter;
#[cfg(any(target_has_atomic = "64", feature = "portable-atomic"))]
pub mod recent;
pub mod running;
pub mod scalable_bloom;
pub mod spread;
#[cfg(any(target_has_atomic = "64", feature = "portable-atomic"))]
mod time;
pub mod window;

pub mod interop;

#[cfg(doctest)]
mod manual;

#[cfg(any(target_has_atomic = "32", feature = "portable-atomic"))]
pub use atomic::{
    AtomicBitmap, AtomicBlockBloomFilter, AtomicBloomFilter, AtomicCountMin, AtomicExaLogLog,
    AtomicHistogram, AtomicHyperLogLog,
};
#[cfg(all(
    feature = "alloc",
    any(target_has_atomic = "32", feature = "portable-atomic")
))]
pub use atomic::{
    HeapAtomicBitmap, HeapAtomicBlockBloomFilter, HeapAtomicBloomFilter, HeapAtomicCountMin,
    HeapAtomicExaLogLog, HeapAtomicHistogram, HeapAtomicHyperLogLog,
};
pub use bitmap::Bitmap;
#[cfg(feature = "alloc")]
pub use bitmap::HeapBitmap;
pub use block_bloom::BlockBloomFilter;
#[cfg(feature = "alloc")]
pub use block_bloom::HeapBlockBloomFilter;
pub use bloom::BloomFilter;
#[cfg(feature = "alloc")]
pub use bloom::HeapBloomFilter;
pub use bounds::{Bounds, Confidence};
pub use count_min::CountMin;
#[cfg(feature = "alloc")]
pub use count_min::HeapCountMin;
pub use counter::Counter;
pub use cuckoo::CuckooFilter;
#[cfg(feature = "alloc")]
pub use cuckoo::HeapCuckooFilter;
pub use error::{Error, Result};
pub use exa_log_log::ExaLogLog;
#[cfg(feature = "alloc")]
pub use exa_log_log::HeapExaLogLog;
pub use geo::GeoIndex;
#[cfg(feature = "alloc")]
pub use geo::HeapGeoIndex;
pub use hash::Digest;
/// Version 0.9 of `heapless`, whose strings and vectors are keys. This path keeps that version.
pub use heapless;
#[cfg(feature = "alloc")]
pub use histogram::HeapHistogram;
pub use histogram::Histogram;
#[cfg(feature = "alloc")]
pub use hll::HeapHyperLogLog;
pub use hll::HyperLogLog;
pub use key::Key;
#[cfg(all(
    feature = "alloc",
    any(target_has_atomic = "64", feature = "portable-atomic")
))]
pub use rate_limiter::HeapRateLimiter;
#[cfg(any(target_has_atomic = "64", feature = "portable-atomic"))]
pub use rate_limiter::{Decision, Quota, RateLimiter};
#[cfg(all(
    feature = "alloc",
    any(target_has_atomic = "64", feature = "portable-atomic")
))]
pub use recent::HeapRecentFilter;
#[cfg(any(target_has_atomic = "64", feature = "portable-atomic"))]
pub use recent::RecentFilter;
pub use running::{Running, RunningExaLogLog, RunningHyperLogLog};
#[cfg(feature = "alloc")]
pub use scalable_bloom::HeapScalableBloomFilter;
pub use scalable_bloom::ScalableBloomFilter;
#[cfg(feature = "alloc")]
pub use sparse_array::HeapSparseArray;
pub use sparse_array::SparseArray;
#[cfg(feature = "alloc")]
pub use spread::HeapSpread;
pub use spread::Spread;
pub use stored_key::StoredKey;
#[cfg(feature = "alloc")]
pub use t_digest::HeapTDigest;
pub use t_digest::TDigest;
#[cfg(feature = "alloc")]
pub use top_k::HeapTopK;
pub use top_k::TopK;
#[cfg(feature = "alloc")]
pub use window::HeapWindow;
pub use window::Window;
