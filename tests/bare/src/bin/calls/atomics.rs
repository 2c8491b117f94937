//! The atomic forms. On the Cortex-M0 they go through `portable-atomic`.

use sketchlet::atomic::{BorrowedAtomicBloomFilter, BorrowedAtomicCountMin};
use sketchlet::block_bloom::BlockBloomFilter;
use sketchlet::{
    AtomicBitmap, AtomicBlockBloomFilter, AtomicBloomFilter, AtomicCountMin, AtomicExaLogLog,
    AtomicHistogram, AtomicHyperLogLog, Bitmap, BloomFilter, CountMin, ExaLogLog, Histogram,
    HyperLogLog,
};

/// Exports each sketch's insert and query, and its exchanges with its plain form.
macro_rules! exercise_shared {
    ($($name:ident: $type:ty, $plain:ty, |$shared:ident, $key:ident| $calls:expr;)*) => {$(
        bare::export! {
            $name insert($shared: &$type, $key: u64) => $calls;
            $name merge(shared: &mut $type, plain: &mut $plain) =>
                (shared.merge(plain), shared.snapshot_into(plain), shared.drain_into(plain));
        }
    )*};
}

exercise_shared! {
    atomic_hll: AtomicHyperLogLog<1024>, HyperLogLog<1024>,
        |shared, key| (shared.insert(key), shared.estimate());
    atomic_count_min: AtomicCountMin<300, 4>, CountMin<300, 4>,
        |shared, key| (shared.add(key, 3), shared.writer().add(key, 1), shared.estimate(!key));
    atomic_exa_log_log: AtomicExaLogLog<256>, ExaLogLog<256>,
        |shared, key| (shared.insert(key), shared.estimate());
    atomic_bloom: AtomicBloomFilter<1200, 7>, BloomFilter<1200, 7>,
        |shared, key| (shared.insert(key), shared.contains(!key), shared.estimate());
    atomic_block_bloom: AtomicBlockBloomFilter<19>, BlockBloomFilter<19>,
        |shared, key| (shared.insert(key), shared.contains(!key), shared.estimate());
    atomic_bitmap: AtomicBitmap<100>, Bitmap<100>,
        |shared, key| (shared.set(key, true), shared.set_all(&[!key], false), shared.count());
    atomic_histogram: AtomicHistogram<300, 3>, Histogram<300, 3>,
        |shared, key| (shared.writer().record(key), shared.rank(key), shared.quantile_ppm(key as u32));
}

bare::export! {
    atomic_count_min batch(shared: &BorrowedAtomicCountMin, keys: &[u32], counts: &mut [u32]) =>
        (shared.add_each(keys, counts), shared.halve(), shared.estimate_each(keys, counts));
    atomic_bloom batch(shared: &BorrowedAtomicBloomFilter, keys: &[u32], flags: &mut [bool]) =>
        (shared.insert_each(keys, flags), shared.contains_each(keys, flags));
    // Only the Cortex-M0's build has `portable-atomic` to stand in for 64-bit atomics.
    #[cfg(any(target_has_atomic = "64", all(target_arch = "arm", not(target_has_atomic = "32"))))]
    rate_limiter check(limiter: &sketchlet::rate_limiter::BorrowedRateLimiter<sketchlet::hash::SipKeyed>, key: u64, quota: sketchlet::Quota, now: u64) =>
        (limiter.check_with(key, 1, now, quota), limiter.peek(!key, quota.limit, now), limiter.noise_floor(now));
    #[cfg(any(target_has_atomic = "64", all(target_arch = "arm", not(target_has_atomic = "32"))))]
    recent insert(filter: &sketchlet::recent::BorrowedRecentFilter<sketchlet::hash::SipKeyed>, key: u64, now: u64) =>
        (filter.insert(key, now), filter.contains(!key, now), filter.is_overloaded(now));
}
