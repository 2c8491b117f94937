//! HyperLogLog with 16,384 registers.

use std::hint::black_box;

use datasketches::hll::{HllSketch, HllType, HllUnion};
use foldhash::quality::FixedState;
use sketchlet::{Digest, HeapHyperLogLog, HyperLogLog, RunningHyperLogLog};

use crate::data::{FOLD, fold, fold_text, keys, near, texts};
use crate::harness::{OURS, Options};

type Ours = HyperLogLog<16384>;
type Simple = simple_hll::HyperLogLog<14>;
type Lockless = hyperloglockless::HyperLogLog<FixedState>;

const WARM: u64 = 10_000_000;
/// Few enough keys to stay in the second-level cache, so that memory does not set every time.
const RUN: u64 = 32_768;
const MERGES: usize = 64;

/// Each entrant after the same keys.
#[derive(Clone)]
struct Filled {
    ours: Box<Ours>,
    simple: Simple,
    lockless: Lockless,
    apache: HllSketch,
}

impl Filled {
    fn with(keys: &[u64]) -> Self {
        let mut filled = Self {
            ours: Box::default(),
            simple: Simple::new(),
            lockless: Lockless::with_hasher(14, FOLD),
            apache: HllSketch::new(14, HllType::Hll8).unwrap(),
        };
        for key in keys {
            filled.ours.insert(key);
            filled.simple.add_hash(fold(key));
            filled.lockless.insert(key);
            filled.apache.update(key);
        }
        filled
    }

    fn heap(&self) -> HeapHyperLogLog {
        HeapHyperLogLog::decode(&self.ours.to_bytes()).unwrap()
    }
}

fn about(estimate: u64, truth: u64) -> bool {
    near(estimate as f64, truth as f64, 0.03)
}

pub fn run(options: &Options) {
    let million = keys(0..1_000_000);
    from_empty(options, &million);
    running(options, &million);
    warm(options);
    merges(options, &million);
}

fn from_empty(options: &Options, million: &[u64]) {
    let (empty, count) = (Filled::with(&[]), million.len() as u64);
    options
        .row("hll.insert", million.len())
        .enter(
            OURS,
            || empty.ours.clone(),
            |s| million.iter().for_each(|k| s.insert(k)),
            |s, ()| about(s.estimate(), count),
        )
        .enter(
            "heap form",
            || empty.heap(),
            |s| million.iter().for_each(|k| s.insert(k)),
            |s, ()| about(s.estimate(), count),
        )
        .for_scale()
        .enter(
            "simple_hll",
            Simple::new,
            |s| million.iter().for_each(|k| s.add_hash(fold(k))),
            |s, ()| about(s.count() as u64, count),
        )
        .enter(
            "hyperloglockless",
            || empty.lockless.clone(),
            |s| million.iter().for_each(|k| s.insert(k)),
            |s, ()| about(s.count() as u64, count),
        )
        .enter(
            "datasketches",
            || empty.apache.clone(),
            |s| million.iter().for_each(|k| s.update(k)),
            |s, ()| about(s.estimate() as u64, count),
        )
        .run();
}

/// Reads the estimate after every key, and returns the last.
#[inline(always)]
fn follow(keys: &[u64], mut insert_and_read: impl FnMut(u64) -> u64) -> u64 {
    keys.iter().fold(0, |_, &key| black_box(insert_and_read(key)))
}

fn running(options: &Options, million: &[u64]) {
    let count = million.len() as u64;
    options
        .row("hll.running", million.len())
        .enter(
            OURS,
            Box::<RunningHyperLogLog<16384>>::default,
            |s| {
                follow(million, |k| {
                    s.insert(k);
                    s.estimate()
                })
            },
            |_, n| about(n, count),
        )
        .enter(
            "hyperloglockless",
            || Lockless::with_hasher(14, FOLD),
            |s| {
                follow(million, |k| {
                    s.insert(&k);
                    s.count() as u64
                })
            },
            |_, n| about(n, count),
        )
        .enter(
            "datasketches",
            || HllSketch::new(14, HllType::Hll8).unwrap(),
            |s| {
                follow(million, |k| {
                    s.update(k);
                    s.estimate() as u64
                })
            },
            |_, n| about(n, count),
        )
        .run();
}

/// The part of each key's hash that a batch needs. The early exit keeps the multiplies out of
/// two-lane vectors, which are slower.
fn has_zero_digest(keys: &[u64]) -> bool {
    keys.as_chunks::<8>().0.iter().any(|group| group.iter().any(|key| <Digest>::of(key).to_bits() >> 33 == 0))
}

fn warm(options: &Options) {
    let warm = Filled::with(&keys(0..WARM));
    let fresh = keys(WARM..WARM + RUN);
    let words = texts(&fresh[..fresh.len() / 2]);
    let simple_is_right = |s: &mut Simple, ()| about(s.count() as u64, WARM);
    let lockless_is_right = |s: &mut Lockless, ()| about(s.count() as u64, WARM);
    let ours_is_right = |s: &mut Box<Ours>, ()| about(s.estimate(), WARM) && *s != warm.ours;

    let single: fn(&mut Ours, &[&str]) = |s, words| words.iter().for_each(|k| s.insert(k));
    for (name, insert) in [("hll.insert_str", single), ("hll.batch_str", |s, words| s.insert_all(words))] {
        options
            .row(name, words.len())
            .enter(OURS, || warm.ours.clone(), |s| insert(s, &words), ours_is_right)
            .enter(
                "simple_hll",
                || warm.simple.clone(),
                |s| words.iter().for_each(|k| s.add_hash(fold_text(k))),
                simple_is_right,
            )
            .enter(
                "hyperloglockless",
                || warm.lockless.clone(),
                |s| words.iter().for_each(|k| s.insert_hash(fold_text(k))),
                lockless_is_right,
            )
            .enter(
                "hashing alone",
                || (),
                |()| words.iter().fold(0, |sum, k| sum ^ <Digest>::of(k).to_bits()),
                |(), sum| sum != 0,
            )
            .for_scale()
            .run();
    }

    let batch: fn(&mut Ours, &[u64]) = |s, keys| s.insert_all(keys);
    let heap_batch: fn(&mut HeapHyperLogLog, &[u64]) = |s, keys| s.insert_all(keys);
    for (name, insert, into_heap) in
        [("hll.batch", batch, heap_batch), ("hll.extend", |s, keys| s.extend(keys), |s, keys| s.extend(keys))]
    {
        options
            .row(name, fresh.len())
            .enter(OURS, || warm.ours.clone(), |s| insert(s, &fresh), ours_is_right)
            .enter("heap form", || warm.heap(), |s| into_heap(s, &fresh), |s, ()| about(s.estimate(), WARM))
            .for_scale()
            .enter("single calls", || warm.ours.clone(), |s| fresh.iter().for_each(|k| s.insert(k)), ours_is_right)
            .for_scale()
            .enter(
                "simple_hll",
                || warm.simple.clone(),
                |s| fresh.iter().for_each(|k| s.add_hash(fold(k))),
                simple_is_right,
            )
            .enter("hyperloglockless", || warm.lockless.clone(), |s| s.insert_all(&fresh), lockless_is_right)
            .enter("hashing alone", || (), |()| has_zero_digest(&fresh), |(), found| !found)
            .for_scale()
            .run();
    }
}

/// Merges again and again, as one merge is too short to time.
fn repeat<S, O, A>(target: &mut S, other: &O, mut merge: impl FnMut(&mut S, &O) -> A) -> A {
    for _ in 1..MERGES {
        black_box(merge(black_box(target), black_box(other)));
    }
    merge(target, other)
}

fn merges(options: &Options, million: &[u64]) {
    let (a, b) = (Filled::with(million), Filled::with(&keys(500_000..1_500_000)));
    let union = || {
        let mut union = HllUnion::new(14).unwrap();
        union.update(&a.apache);
        union
    };
    let right = |estimate: u64| about(estimate, 1_500_000);
    let source = b.ours.registers().to_vec();

    options
        .row("hll.merge", MERGES)
        .enter(OURS, || a.ours.clone(), |s| repeat(s, &b.ours, |s, o| s.merge(o).unwrap()), |s, ()| right(s.estimate()))
        .enter("datasketches", union, |s| repeat(s, &b.apache, HllUnion::update), |s, ()| right(s.estimate() as u64))
        .enter(
            "simple_hll",
            || a.simple.clone(),
            |s| repeat(s, &b.simple, Simple::merge),
            |s, ()| right(s.count() as u64),
        )
        .enter(
            "hyperloglockless",
            || a.lockless.clone(),
            |s| repeat(s, &b.lockless, |s, o| s.union(o).unwrap()),
            |s, ()| right(s.count() as u64),
        )
        .enter("memcpy", || vec![1; 16384], |s| repeat(s, &source, |s, o| s.copy_from_slice(o)), |s, ()| *s == source)
        .for_scale()
        .run();

    options
        .row("hll.merge_estimate", MERGES)
        .enter(
            OURS,
            || a.ours.clone(),
            |s| repeat(s, &b.ours, |s, o| s.merge(o).map(|()| s.estimate()).unwrap()),
            |_, n| right(n),
        )
        .enter(
            "datasketches",
            union,
            |s| {
                repeat(s, &b.apache, |s, o| {
                    s.update(o);
                    s.estimate()
                })
            },
            |_, n| right(n as u64),
        )
        .enter(
            "simple_hll",
            || a.simple.clone(),
            |s| {
                repeat(s, &b.simple, |s, o| {
                    s.merge(o);
                    s.count()
                })
            },
            |_, n| right(n as u64),
        )
        .enter(
            "hyperloglockless",
            || a.lockless.clone(),
            |s| repeat(s, &b.lockless, |s, o| s.union(o).map(|()| s.count()).unwrap()),
            |_, n| right(n as u64),
        )
        .run();
}
