//! Lookups in split-block Bloom filters of equal bits, at 1%, beside Boost.Bloom.

use sketchlet::block_bloom::{BlockBloomFilter, HeapBlockBloomFilter};
use sketchlet::{Digest, size};

use crate::data::keys;
use crate::harness::{OURS, Options, Row, answer_each};
use crate::peer::{Handle, Peer, Sketch};

const RATE: f64 = 0.01;
const CACHED: usize = 100_000;

type Inline = BlockBloomFilter<{ size::block_bloom_blocks(CACHED as u64, RATE) }>;
type Lookup = unsafe extern "C" fn(Handle, *const u64, usize, *mut bool);

/// One build of Boost's filter.
struct Boost {
    filter: Sketch,
    /// Each way to look up, with its entrant's name.
    single: (String, Lookup),
    bulk: (String, Lookup),
}

impl Boost {
    fn new(peer: &Peer, keys: &[u64], bits: usize) -> Self {
        // SAFETY: these are the types in boost.cpp, and `keys` goes with its length.
        unsafe {
            let create: unsafe extern "C" fn(*const u64, usize, usize) -> Option<Handle> = peer.function("create");
            let capacity: unsafe extern "C" fn(Handle) -> usize = peer.function("capacity");
            let filter = peer.own(create(keys.as_ptr(), keys.len(), bits));
            assert_eq!(capacity(filter.handle), bits);
            let way = |name| (format!("{} {name}", peer.name), peer.function(name));
            Self { filter, single: way("single"), bulk: way("bulk") }
        }
    }

    fn ask(&self, lookup: Lookup, keys: &[u64], found: &mut [bool]) {
        assert_eq!(keys.len(), found.len());
        // SAFETY: `lookup` is from this filter's library, and both slices have this length.
        unsafe { lookup(self.filter.handle, keys.as_ptr(), keys.len(), found.as_mut_ptr()) }
    }
}

/// Filters of the same keys, and keys to look up that are present or absent at random.
struct Contest {
    heap: HeapBlockBloomFilter,
    builds: Vec<Boost>,
    asked: Vec<u64>,
    present: Vec<bool>,
}

impl Contest {
    fn new(inserted: usize, lookups: usize) -> Self {
        let (keys, mut rng) = (keys(0..2 * inserted as u64), fastrand::Rng::with_seed(2));
        let picks = (0..lookups).map(|_| rng.usize(..keys.len()));
        let (asked, present) = picks.map(|pick| (keys[pick], pick < inserted)).unzip();
        let mut heap = HeapBlockBloomFilter::with_capacity(inserted as u64, RATE).unwrap();
        heap.insert_all(&keys[..inserted]);
        let bits = 8 * heap.as_bytes().len();
        let builds = Peer::load("Boost").iter().map(|peer| Boost::new(peer, &keys[..inserted], bits)).collect();
        let contest = Self { heap, builds, asked, present };

        let (mut found, boost) = (vec![false; lookups], &contest.builds[0]);
        contest.heap.contains_each(&contest.asked, &mut found).unwrap();
        let ours = 100.0 * contest.rate(&found);
        boost.ask(boost.single.1, &contest.asked, &mut found);
        let theirs = 100.0 * contest.rate(&found);
        println!("# {inserted} keys in {bits} bits, false positives: {OURS} {ours:.2}%; Boost.Bloom {theirs:.2}%");
        contest
    }

    /// The share of the absent keys that were found.
    fn rate(&self, found: &[bool]) -> f64 {
        let absent = || found.iter().zip(&self.present).filter(|(_, present)| !**present);
        absent().filter(|(found, _)| **found).count() as f64 / absent().count() as f64
    }

    fn enter<'a>(&'a self, row: Row<'a>, name: &'a str, ask: impl Fn(&[u64], &mut [bool]) + 'a) -> Row<'a> {
        row.enter(
            name,
            || self.present.iter().map(|present| !present).collect::<Vec<bool>>(),
            move |found| ask(&self.asked, found),
            |found, ()| self.rate(found) <= 1.2 * RATE && found.iter().zip(&self.present).all(|(f, p)| f >= p),
        )
    }

    fn enter_boost<'a>(&'a self, row: Row<'a>, way: fn(&Boost) -> &(String, Lookup)) -> Row<'a> {
        self.builds.iter().fold(row, |row, boost| {
            let (name, lookup) = way(boost);
            self.enter(row, name, move |keys, found| boost.ask(*lookup, keys, found))
        })
    }

    /// A batch faces both of Boost's ways, since single calls can be the faster one.
    fn run(&self, options: &Options, size: &str, single: impl Fn(u64) -> bool, batch: impl Fn(&[u64], &mut [bool])) {
        let row = options.row(&format!("boost.{size}.contains"), self.asked.len());
        let row = self.enter(row, OURS, |keys, found| answer_each(keys, found, &single));
        self.enter_boost(row, |boost| &boost.single).run();

        let bytes = self.heap.as_bytes();
        let read = |key: u64| bytes[(((key >> 32) * bytes.len() as u64) >> 32) as usize];
        let hash = |sum, key| sum ^ <Digest>::of(key).to_bits();
        let row = self.enter(options.row(&format!("boost.{size}.batch"), self.asked.len()), OURS, batch);
        self.enter_boost(self.enter_boost(row, |boost| &boost.bulk), |boost| &boost.single)
            .enter("hashing alone", || (), |()| self.asked.iter().fold(0, hash), |(), sum| sum != 0)
            .for_scale()
            .enter("a bare random read", || (), |()| self.asked.iter().fold(0, |all, &k| all | read(k)), |(), b| b != 0)
            .for_scale()
            .run();
    }
}

pub fn run(options: &Options) {
    if options.wants("boost.cached") {
        let mut ours = Box::<Inline>::default();
        ours.insert_all(&keys(0..CACHED as u64));
        let batch = |keys: &[u64], found: &mut [bool]| ours.contains_each(keys, found).unwrap();
        Contest::new(CACHED, 1 << 16).run(options, "cached", |key| ours.contains(key), batch);
    }
    if options.wants("boost.large") {
        let contest = Contest::new(10_000_000, 1 << 20);
        let batch = |keys: &[u64], found: &mut [bool]| contest.heap.contains_each(keys, found).unwrap();
        contest.run(options, "large", |key| contest.heap.contains(key), batch);
    }
}
