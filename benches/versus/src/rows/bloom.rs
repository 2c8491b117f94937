//! Bloom filters sized for 100,000 keys at 1%.

use foldhash::quality::FixedState;
use sketchlet::hash::Standard;
use sketchlet::{BloomFilter, HeapBloomFilter, Key, size};

use crate::data::{FOLD, fold_text, keys, texts};
use crate::harness::{OURS, Options, answer_each};

const KEYS: u64 = 100_000;

type Ours = BloomFilter<{ size::bloom_bytes(KEYS, 0.01) }, { size::bloom_hashes(0.01) }>;
type Fast = fastbloom::BloomFilter<FixedState>;

fn fast() -> Fast {
    fastbloom::BloomFilter::with_false_pos(0.01).hasher(FOLD).expected_items(KEYS as usize)
}

fn heap() -> HeapBloomFilter {
    HeapBloomFilter::with_capacity(KEYS, 0.01).unwrap()
}

/// Keys to look up in a filter of the first `inserted` keys: present or absent at random.
pub struct Lookups {
    pub keys: Vec<u64>,
    present: Vec<bool>,
}

impl Lookups {
    pub fn new(inserted: u64, len: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(2);
        let numbers: Vec<u64> = (0..len).map(|_| rng.u64(..2 * inserted)).collect();
        Self {
            keys: numbers.iter().map(|&number| keys(number..number + 1)[0]).collect(),
            present: numbers.iter().map(|&number| number < inserted).collect(),
        }
    }

    pub fn answers(&self) -> Vec<bool> {
        self.present.iter().map(|present| !present).collect()
    }

    /// Hashes every key, as a batch must, and counts the digests that equal the first.
    pub fn hash(&self) -> usize {
        let digest = |key: &u64| key.digest(&Standard::<0>);
        let first = digest(&self.keys[0]);
        self.keys.iter().filter(|key| digest(key) == first).count()
    }

    /// Whether no key is missed, and at most `rate` of the absent ones are found.
    pub fn check(&self, found: &[bool], rate: f64) -> bool {
        let count = |pair| self.present.iter().zip(found).filter(|&(&a, &b)| (a, b) == pair).count() as f64;
        count((true, false)) == 0.0 && count((false, true)) <= rate * (count((false, true)) + count((false, false)))
    }
}

pub fn run(options: &Options) {
    let keys = keys(0..KEYS);
    let nearly_all = |new: usize| new > keys.len() * 99 / 100;
    options
        .row("bloom.insert", keys.len())
        .enter(OURS, Box::<Ours>::default, |f| keys.iter().filter(|k| f.insert(k)).count(), |_, new| nearly_all(new))
        .enter("heap form", heap, |f| keys.iter().filter(|k| f.insert(k)).count(), |_, new| nearly_all(new))
        .for_scale()
        .enter("insert_all", Box::<Ours>::default, |f| f.insert_all(&keys), |f, ()| nearly_all(f.estimate() as usize))
        .for_scale()
        .enter("heap insert_all", heap, |f| f.insert_all(&keys), |f, ()| nearly_all(f.estimate() as usize))
        .for_scale()
        .enter("extend", Box::<Ours>::default, |f| f.extend(&keys), |f, ()| nearly_all(f.estimate() as usize))
        .for_scale()
        .enter("fastbloom", fast, |f| keys.iter().filter(|&k| !f.insert(k)).count(), |_, new| nearly_all(new))
        .run();

    let (mut ours, mut heap, mut theirs) = (Box::<Ours>::default(), heap(), fast());
    ours.insert_all(&keys);
    heap.insert_all(&keys);
    theirs.insert_all(&keys);
    let lookups = Lookups::new(KEYS, 65_536);
    let (answers, check) = (|| lookups.answers(), |found: &mut Vec<bool>, ()| lookups.check(found, 0.012));
    options
        .row("bloom.batch_contains", lookups.keys.len())
        .enter(OURS, answers, |a| ours.contains_each(&lookups.keys, a).unwrap(), check)
        .enter("heap form", answers, |a| heap.contains_each(&lookups.keys, a).unwrap(), check)
        .for_scale()
        .enter("single calls", answers, |a| answer_each(&lookups.keys, a, |k| ours.contains(k)), check)
        .for_scale()
        .enter("hashing alone", || (), |()| lookups.hash(), |(), equal| equal > 0)
        .for_scale()
        .enter("fastbloom", answers, |a| answer_each(&lookups.keys, a, |k| theirs.contains(&k)), check)
        .run();

    let (mut ours, mut theirs, words) = (Box::<Ours>::default(), fast(), texts(&lookups.keys));
    for word in texts(&keys) {
        ours.insert(word);
        theirs.insert_hash(fold_text(word));
    }
    options
        .row("bloom.batch_contains_str", words.len())
        .enter(OURS, answers, |a| ours.contains_each(&words, a).unwrap(), check)
        .enter("fastbloom", answers, |a| answer_each(&words, a, |k| theirs.contains_hash(fold_text(k))), check)
        .run();
}
