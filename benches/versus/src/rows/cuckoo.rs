//! Cuckoo filters of 131,072 slots, 90% full. Our fingerprints have 16 bits, and the peer's 8.

use sketchlet::{CuckooFilter, HeapCuckooFilter};

use super::bloom::Lookups;
use crate::data::{DefaultFold, keys};
use crate::harness::{OURS, Options, answer_each};

const SLOTS: usize = 131_072;
const KEYS: usize = SLOTS * 9 / 10;

type Ours = CuckooFilter<{ SLOTS / 4 }>;

fn heap() -> HeapCuckooFilter {
    HeapCuckooFilter::new(SLOTS / 4).unwrap()
}

fn peer() -> cuckoofilter::CuckooFilter<DefaultFold> {
    cuckoofilter::CuckooFilter::with_capacity(SLOTS)
}

pub fn run(options: &Options) {
    let keys = keys(0..KEYS as u64);
    options
        .row("cuckoo.fill", KEYS)
        .enter(OURS, Box::<Ours>::default, |f| keys.iter().for_each(|k| f.insert(k).unwrap()), |f, ()| f.len() == KEYS)
        .enter("heap form", heap, |f| keys.iter().for_each(|k| f.insert(k).unwrap()), |f, ()| f.len() == KEYS)
        .for_scale()
        .enter("insert_all", Box::<Ours>::default, |f| f.insert_all(&keys).unwrap(), |f, ()| f.len() == KEYS)
        .for_scale()
        .enter("cuckoofilter", peer, |f| keys.iter().for_each(|k| f.add(k).unwrap()), |f, ()| f.len() == KEYS)
        .run();

    let (mut ours, mut heap, mut theirs) = (Box::<Ours>::default(), heap(), peer());
    ours.insert_all(&keys).and(heap.insert_all(&keys)).unwrap();
    keys.iter().for_each(|key| theirs.add(key).unwrap());
    let lookups = Lookups::new(KEYS as u64, 65_536);
    let (answers, check) = (|| lookups.answers(), |found: &mut Vec<bool>, ()| lookups.check(found, 0.035));
    options
        .row("cuckoo.contains", lookups.keys.len())
        .enter(OURS, answers, |a| answer_each(&lookups.keys, a, |k| ours.contains(k)), check)
        .enter("heap form", answers, |a| answer_each(&lookups.keys, a, |k| heap.contains(k)), check)
        .for_scale()
        .enter("contains_each", answers, |a| ours.contains_each(&lookups.keys, a).unwrap(), check)
        .for_scale()
        .enter("heap contains_each", answers, |a| heap.contains_each(&lookups.keys, a).unwrap(), check)
        .for_scale()
        .enter("hashing alone", || (), |()| lookups.hash(), |(), equal| equal > 0)
        .for_scale()
        .enter("cuckoofilter", answers, |a| answer_each(&lookups.keys, a, |k| theirs.contains(&k)), check)
        .run();
}
