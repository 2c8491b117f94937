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
//! `defmt` adds logging, and `portable-atomic` serves CPUs without compare-and-swap. [`Encode`] and
//! [`Decode`] save and load sketches: as bytes, through the streams of `std` or `embedded-io`, or
//! with `serde`. Each of the three is a feature.
//!
//! Every later release opens this one's encodings. A program that follows the manual and these
//! examples keeps working, unless the changelog gives an upgrade step.

#![no_std]
#![deny(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

// A folder answers one question. The groups are private, and their public modules are the root's.
mod base {
    pub(crate) mod bounds;
    pub(crate) mod counter;
    pub(crate) mod error;
    pub(crate) mod math;
    pub(crate) mod pane;
    pub(crate) mod simd;
    pub mod storage;
}
mod keys {
    pub(crate) mod fingerprint;
    pub mod hash;
    pub(crate) mod key;
    pub(crate) mod stored_key;
}
pub mod wire;

mod distinct {
    pub mod exa_log_log;
    pub mod hll;
    pub mod running;
}
mod frequency {
    pub mod count_min;
    pub mod spread;
    pub mod top_k;
}
mod membership {
    pub mod block_bloom;
    pub mod bloom;
    pub mod cuckoo;
    pub mod scalable_bloom;
}
mod quantile {
    pub mod histogram;
    pub mod t_digest;
}
mod exact {
    pub mod bitmap;
    pub mod geo;
    pub mod sparse_array;
}
#[cfg(any(target_has_atomic = "32", feature = "portable-atomic"))]
mod concurrent {
    pub mod atomic;
}
mod time {
    #[cfg(any(target_has_atomic = "64", feature = "portable-atomic"))]
    pub(crate) mod gate;
    #[cfg(any(target_has_atomic = "64", feature = "portable-atomic"))]
    pub mod rate_limiter;
    #[cfg(any(target_has_atomic = "64", feature = "portable-atomic"))]
    pub mod recent;
    pub mod window;
}
pub mod interop;
pub mod size;

pub use base::storage;
#[cfg(any(target_has_atomic = "32", feature = "portable-atomic"))]
pub use concurrent::*;
pub use keys::hash;
pub use {distinct::*, exact::*, frequency::*, membership::*, quantile::*, time::*};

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
pub use base::bounds::{Bounds, Confidence};
pub use base::counter::Counter;
pub use base::error::{Error, Result};
pub use bitmap::Bitmap;
#[cfg(feature = "alloc")]
pub use bitmap::HeapBitmap;
pub use block_bloom::BlockBloomFilter;
#[cfg(feature = "alloc")]
pub use block_bloom::HeapBlockBloomFilter;
pub use bloom::BloomFilter;
#[cfg(feature = "alloc")]
pub use bloom::HeapBloomFilter;
pub use count_min::CountMin;
#[cfg(feature = "alloc")]
pub use count_min::HeapCountMin;
pub use cuckoo::CuckooFilter;
#[cfg(feature = "alloc")]
pub use cuckoo::HeapCuckooFilter;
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
pub use keys::key::Key;
pub use keys::stored_key::StoredKey;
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
#[cfg(feature = "alloc")]
pub use t_digest::HeapTDigest;
pub use t_digest::TDigest;
#[cfg(feature = "alloc")]
pub use top_k::HeapTopK;
pub use top_k::TopK;
#[cfg(feature = "alloc")]
pub use window::HeapWindow;
pub use window::Window;
pub use wire::{Decode, DecodeNew, Encode};
