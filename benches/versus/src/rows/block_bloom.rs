//! Split-block Bloom filters at 1%.

use sbbf_rs_safe::Filter as Sbbf;
use sketchlet::block_bloom::{BlockBloomFilter, HeapBlockBloomFilter};
use sketchlet::size;

use super::bloom::Lookups;
use crate::data::{fold, fold_text, keys, texts};
use crate::harness::{OURS, Options, answer_each};

const KEYS: u64 = 100_000;
const LARGE: u64 = 10_000_000;

type Ours = BlockBloomFilter<{ size::block_bloom_blocks(KEYS, 0.01) }>;

/// Our filter on the heap and the peer's, of one size, holding `keys`.
fn filled(keys: &[u64]) -> (HeapBlockBloomFilter, Sbbf) {
    let mut ours = HeapBlockBloomFilter::with_capacity(keys.len() as u64, 0.01).unwrap();
    let mut theirs = Sbbf::from_bytes(ours.as_bytes()).unwrap();
    ours.insert_all(keys);
    for key in keys {
        theirs.insert_hash(fold(key));
    }
    (ours, theirs)
}

pub fn run(options: &Options) {
    cached(options);
    if options.wants("block_bloom.batch_large") {
        large(options);
    }
}

fn cached(options: &Options) {
    let (keys, lookups) = (keys(0..KEYS), Lookups::new(KEYS, 65_536));
    let (heap, theirs) = filled(&keys);
    let mut ours = Box::<Ours>::default();
    ours.insert_all(&keys);
    let (answers, check) = (|| lookups.answers(), |found: &mut Vec<bool>, ()| lookups.check(found, 0.012));
    let peer = |a: &mut Vec<bool>| answer_each(&lookups.keys, a, |k| theirs.contains_hash(fold(k)));

    options
        .row("block_bloom.contains", lookups.keys.len())
        .enter(OURS, answers, |a| answer_each(&lookups.keys, a, |k| ours.contains(k)), check)
        .enter("heap form", answers, |a| answer_each(&lookups.keys, a, |k| heap.contains(k)), check)
        .for_scale()
        .enter("sbbf-rs-safe", answers, peer, check)
        .run();
    options
        .row("block_bloom.batch_contains", lookups.keys.len())
        .enter(OURS, answers, |a| ours.contains_each(&lookups.keys, a).unwrap(), check)
        .enter("heap form", answers, |a| heap.contains_each(&lookups.keys, a).unwrap(), check)
        .for_scale()
        .enter("hashing alone", || (), |()| lookups.hash(), |(), equal| equal > 0)
        .for_scale()
        .enter("sbbf-rs-safe", answers, peer, check)
        .run();

    let (mut ours, words) = (Box::<Ours>::default(), texts(&lookups.keys));
    let mut theirs = Sbbf::from_bytes(ours.as_bytes()).unwrap();
    for word in texts(&keys) {
        ours.insert(word);
        theirs.insert_hash(fold_text(word));
    }
    options
        .row("block_bloom.batch_contains_str", words.len())
        .enter(OURS, answers, |a| ours.contains_each(&words, a).unwrap(), check)
        .enter("sbbf-rs-safe", answers, |a| answer_each(&words, a, |k| theirs.contains_hash(fold_text(k))), check)
        .run();
}

fn large(options: &Options) {
    let (ours, theirs) = filled(&keys(0..LARGE));
    let lookups = Lookups::new(LARGE, 1 << 20);
    let (answers, check) = (|| lookups.answers(), |found: &mut Vec<bool>, ()| lookups.check(found, 0.012));
    let bytes = ours.as_bytes().to_vec();
    let read = |key: u64| bytes[(((key >> 32) * bytes.len() as u64) >> 32) as usize];
    options
        .row("block_bloom.batch_large", lookups.keys.len())
        .enter(OURS, answers, |a| ours.contains_each(&lookups.keys, a).unwrap(), check)
        .enter("sbbf-rs-safe", answers, |a| answer_each(&lookups.keys, a, |k| theirs.contains_hash(fold(k))), check)
        .enter("a bare random read", || (), |()| lookups.keys.iter().fold(0, |all, &k| all | read(k)), |(), b| b != 0)
        .for_scale()
        .run();
}
