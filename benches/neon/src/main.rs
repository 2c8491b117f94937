//! Runs each row as single calls and as a batch, between calls of `mark`, and prints `row, keys`.

use std::hint::black_box;
use std::io::{Read, Write};

use sketchlet::block_bloom::BlockBloomFilter;
use sketchlet::{BloomFilter, CountMin, CuckooFilter, HyperLogLog, size};

const KEYS: usize = 16_384;
const REGISTERS: usize = 16_384;
/// Half of the keys looked up are present.
const HELD: u64 = KEYS as u64 / 2;

type Hll = HyperLogLog<REGISTERS>;

#[unsafe(no_mangle)]
#[inline(never)]
fn mark() {
    black_box(());
}

/// Out of line, so that each loop is compiled alone.
#[inline(never)]
fn counted<S>(mut state: S, work: impl FnOnce(&mut S)) -> S {
    black_box(&mut state);
    mark();
    work(black_box(&mut state));
    black_box(&mut state);
    mark();
    state
}

fn row<S: Clone + PartialEq>(name: &str, keys: usize, state: &S, single: impl Fn(&mut S), batch: impl Fn(&mut S)) {
    let (one_by_one, batched) = (counted(state.clone(), single), counted(state.clone(), batch));
    assert!(one_by_one == batched && batched != *state, "{name} gave a wrong answer");
    println!("{name}\t{keys}");
}

fn lookups<A: Clone + Default + PartialEq>(name: &str, keys: &[u64], ask: impl Fn(u64) -> A, batch: impl Fn(&mut [A])) {
    let single = |answers: &mut Vec<A>| answers.iter_mut().zip(keys).for_each(|(answer, &key)| *answer = ask(key));
    row(name, keys.len(), &vec![A::default(); keys.len()], single, |answers| batch(answers));
}

fn hyper_log_log(keys: &[u64], warm: &Hll) {
    let mut few = Hll::default();
    for (name, hll) in [("hll.insert_empty", &few), ("hll.insert_warm", warm)] {
        row(name, KEYS, hll, |s| keys.iter().for_each(|key| s.insert(key)), |s| s.insert_all(keys));
    }
    few.insert_all(keys);
    // A merge has no single call, so both ways are the same. Its count is for each register.
    let merge = |s: &mut Hll| s.merge(black_box(warm)).unwrap();
    row("hll.merge", REGISTERS, &few, merge, merge);
}

fn count_min(keys: &[u64]) {
    let mut sketch = Box::<CountMin<4096, 4>>::default();
    row("count_min.add", KEYS, &sketch, |s| keys.iter().for_each(|key| _ = s.add(key, 1)), |s| s.add_all(keys, 1));
    let weights: Vec<u32> = keys.iter().map(|&key| (key % 1500) as u32).collect();
    let single = |s: &mut Box<CountMin<4096, 4>>| keys.iter().zip(&weights).for_each(|(key, &w)| _ = s.add(key, w));
    row("count_min.add_weighted", KEYS, &sketch, single, |s| s.add_each(keys, &weights).unwrap());
    sketch.add_all(keys, 1);
    lookups("count_min.query", keys, |key| sketch.estimate(key), |a| sketch.estimate_each(keys, a).unwrap());
}

fn filters(keys: &[u64]) {
    let held = &keys[..HELD as usize];
    let mut bloom = Box::<BloomFilter<{ size::bloom_bytes(HELD, 0.01) }, { size::bloom_hashes(0.01) }>>::default();
    bloom.insert_all(held);
    lookups("bloom.contains", keys, |key| bloom.contains(key), |a| bloom.contains_each(keys, a).unwrap());
    let mut blocks = Box::<BlockBloomFilter<{ size::block_bloom_blocks(HELD, 0.01) }>>::default();
    blocks.insert_all(held);
    lookups("block_bloom.contains", keys, |key| blocks.contains(key), |a| blocks.contains_each(keys, a).unwrap());
    let mut cuckoo = Box::<CuckooFilter<{ KEYS / 4 }>>::default();
    cuckoo.insert_all(held).unwrap();
    lookups("cuckoo.contains", keys, |key| cuckoo.contains(key), |a| cuckoo.contains_each(keys, a).unwrap());
}

fn main() {
    // Filling a sketch takes too long under a trace, so an untraced run pipes one in.
    if std::env::args().nth(1).is_some_and(|argument| argument == "warm") {
        let mut warm = Hll::default();
        (KEYS as u64..10_000_000).for_each(|key| warm.insert(key));
        return std::io::stdout().write_all(&warm.to_bytes()).unwrap();
    }
    let mut warm = Vec::new();
    std::io::stdin().read_to_end(&mut warm).unwrap();
    let keys: Vec<u64> = black_box((0..KEYS as u64).collect());
    hyper_log_log(&keys, &Hll::decode(&warm).unwrap());
    count_min(&keys);
    filters(&keys);
}
