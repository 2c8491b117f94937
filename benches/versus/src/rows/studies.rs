//! How our own cost changes with the length of a batch, the size of a sketch and the length of a
//! stream.

use std::hint::black_box;

use sketchlet::block_bloom::HeapBlockBloomFilter;
use sketchlet::{CountMin, HeapBloomFilter, HeapCountMin, HeapCuckooFilter, HeapHyperLogLog, HyperLogLog};

use crate::data::{keys, near};
use crate::harness::Options;

/// Times `batch` on runs of a few keys, beside `single` on the same runs.
fn small_batches<S>(
    options: &Options,
    family: &str,
    make: impl Fn() -> S,
    single: impl Fn(&mut S, u64),
    batch: impl Fn(&mut S, &[u64]),
    holds: impl Fn(&S, u64) -> bool,
) {
    let keys = keys(0..28_000);
    for len in [1, 7, 20, 32, 100] {
        let runs = || keys.chunks(black_box(len));
        let check = |sketch: &mut S, ()| holds(sketch, keys[0]);
        options
            .row(&format!("small.{family}.{len}"), keys.len())
            .enter("batch", &make, |s| runs().for_each(|run| batch(s, run)), check)
            .enter("single calls", &make, |s| runs().for_each(|run| run.iter().for_each(|&k| single(s, k))), check)
            .run();
    }
}

pub fn small(options: &Options) {
    let (hll, cms) = (Box::<HyperLogLog<16384>>::default, Box::<CountMin<4096, 4>>::default);
    let bloom = || HeapBloomFilter::with_capacity(100_000, 0.01).unwrap();
    let block = || HeapBlockBloomFilter::with_capacity(100_000, 0.01).unwrap();
    small_batches(options, "hll", hll, |s, k| s.insert(k), |s, run| s.insert_all(run), |s, _| !s.is_empty());
    small_batches(options, "cms", cms, |s, k| _ = s.add(k, 1), |s, run| s.add_all(run, 1), |s, k| s.estimate(k) > 0);
    small_batches(options, "bloom", bloom, |s, k| _ = s.insert(k), |s, r| s.insert_all(r), |s, k| s.contains(k));
    small_batches(options, "block_bloom", block, |s, k| _ = s.insert(k), |s, r| s.insert_all(r), |s, k| s.contains(k));
}

/// Batch queries, which leave a sketch as it was, on sketches whose pages have all been written.
pub fn size(options: &Options) {
    let keys = keys(0..1 << 20);
    let (found, counts) = (|| vec![false; keys.len()], || vec![0; keys.len()]);
    for kib in [1, 16, 256, 4096, 65_536] {
        let bytes = kib * 1024;
        let mut cms = HeapCountMin::<u32>::new(bytes / 16, 4).unwrap();
        let mut bloom = HeapBloomFilter::new(bytes, 7).unwrap();
        let mut block = HeapBlockBloomFilter::new(bytes / 32).unwrap();
        let mut cuckoo = HeapCuckooFilter::<u16>::new(bytes / 8).unwrap();
        let held = &keys[..keys.len().min(bytes / 4)];
        cms.add_all(held, 1);
        bloom.insert_all(held);
        block.insert_all(held);
        cuckoo.insert_all(held).unwrap();
        options
            .row(&format!("size.{kib}KiB"), keys.len())
            .enter("cms", counts, |a| cms.estimate_each(&keys, a).unwrap(), |a, ()| a[0] > 0)
            .enter("bloom", found, |a| bloom.contains_each(&keys, a).unwrap(), |a, ()| a[0])
            .enter("block_bloom", found, |a| block.contains_each(&keys, a).unwrap(), |a, ()| a[0])
            .enter("cuckoo", found, |a| cuckoo.contains_each(&keys, a).unwrap(), |a, ()| a[0])
            .run();
    }
}

/// Keys are numbers in sequence, made 4,096 at a time inside the timing.
pub fn stream(options: &Options) {
    fn feed(len: u64, mut batch: impl FnMut(&[u64])) {
        let mut run = Vec::new();
        for start in (0..len).step_by(4096) {
            run.clear();
            run.extend(start..len.min(start + 4096));
            batch(&run);
        }
    }
    for millions in [1, 10, 100] {
        let len = millions * 1_000_000;
        let (hll, cms) = (|| HeapHyperLogLog::new(16384).unwrap(), || HeapCountMin::<u32>::new(4096, 4).unwrap());
        let about = |estimate: u64| near(estimate as f64, len as f64, 0.03);
        options
            .row(&format!("stream.{millions}M"), len as usize)
            .enter("hll", hll, |s| feed(len, |run| s.insert_all(run)), |s, ()| about(s.estimate()))
            .enter("cms", cms, |s| feed(len, |run| s.add_all(run, 1)), |s, ()| s.total() == len)
            .run();
    }
}
