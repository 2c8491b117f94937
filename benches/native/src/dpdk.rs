//! The top 50 of a Zipf stream, beside DPDK's `rte_member` sketch.
//!
//! DPDK's counters get as many bytes as our whole sketch, and its list of keys is not charged. It races
//! in the modes that recall as many keys as we do or, if none does, in those that come closest.

use std::collections::HashMap;

use sketchlet::{TopK, size};

use crate::data::zipf;
use crate::harness::{OURS, Options, Row};
use crate::peer::{Handle, Peer, Sketch};

const TOP: usize = 50;
/// The recall that the comparison with other crates accepts.
const PASSABLE: usize = TOP * 9 / 10;
/// A list longer than the top 50 keeps a key that is late to rise. DPDK 22.11 fails at a power of two.
const LISTED: usize = 63;
/// Sampling rates, the fastest first.
const RATES: [f32; 9] = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.3, 1.0];
/// Five rows of 64-bit counters.
const COLUMN_BYTES: usize = 40;

/// A stream, and its exact top keys.
struct Stream {
    keys: Vec<u64>,
    top: Vec<u64>,
}

impl Stream {
    fn new(keys: Vec<u64>) -> Self {
        let mut counts = HashMap::<u64, u32>::new();
        keys.iter().for_each(|&key| *counts.entry(key).or_default() += 1);
        let cutoff = *counts.values().collect::<Vec<_>>().select_nth_unstable(counts.len() - TOP).1;
        Self { top: counts.iter().filter(|(_, count)| *count >= cutoff).map(|(&key, _)| key).collect(), keys }
    }

    fn recall(&self, ranked: impl IntoIterator<Item = u64>) -> usize {
        let first: Vec<u64> = ranked.into_iter().take(TOP).collect();
        self.top.iter().filter(|key| first.contains(key)).count()
    }
}

/// One way to set up DPDK's sketch.
struct Mode<'a> {
    peer: &'a Peer,
    name: String,
    bytes: usize,
    rate: f32,
    weighted: bool,
}

impl<'a> Mode<'a> {
    fn new(peer: &'a Peer, bytes: usize, rate: f32, weighted: bool) -> Self {
        let name = format!("DPDK ({} at {rate})", if weighted { "bytes" } else { "packets" });
        Self { peer, name, bytes, rate, weighted }
    }

    /// `None` if DPDK takes too many bytes, as its AVX-512 path does, with more and wider rows.
    fn sized(&self, columns: usize) -> Option<Sketch> {
        type Create = unsafe extern "C" fn(u32, u32, f32, bool) -> Option<Handle>;
        // SAFETY: these are the types in dpdk.c.
        unsafe {
            let create: Create = self.peer.function("create");
            let counter_bytes: unsafe extern "C" fn(Handle) -> usize = self.peer.function("counter_bytes");
            let sketch = self.peer.own(create(columns as u32, LISTED as u32, self.rate, self.weighted));
            (counter_bytes(sketch.handle) <= self.bytes).then_some(sketch)
        }
    }

    fn make(&self) -> Sketch {
        // An odd width, since CRCs with different seeds collide alike in their low bits.
        let columns = (self.bytes / COLUMN_BYTES - 1) | 1;
        (0..4).find_map(|halvings| self.sized(columns >> halvings)).expect("DPDK does not fit")
    }

    fn add(&self, sketch: &Sketch, keys: &[u64]) {
        // SAFETY: this is the type in dpdk.c, and `keys` goes with its length.
        unsafe {
            let add: unsafe extern "C" fn(Handle, *const u64, usize) = self.peer.function("add");
            add(sketch.handle, keys.as_ptr(), keys.len());
        }
    }

    fn ranked(&self, sketch: &Sketch) -> [u64; LISTED] {
        let mut keys = [u64::MAX; LISTED];
        // SAFETY: this is the type in dpdk.c, and the sketch lists at most `LISTED` keys.
        unsafe {
            self.peer.function::<unsafe extern "C" fn(Handle, *mut u64)>("rank")(sketch.handle, keys.as_mut_ptr())
        };
        keys
    }

    fn recall(&self, stream: &Stream) -> usize {
        let sketch = self.make();
        self.add(&sketch, &stream.keys);
        stream.recall(self.ranked(&sketch))
    }

    fn enter(&'a self, row: Row<'a>, stream: &'a Stream, recall: usize) -> Row<'a> {
        let check = move |sketch: &mut Sketch, ()| stream.recall(self.ranked(sketch)) >= recall;
        row.enter(&self.name, || self.make(), |sketch| self.add(sketch, &stream.keys), check)
    }
}

fn race<const BUCKETS: usize>(options: &Options, name: &str, peer: &Peer, len: usize) {
    if !options.wants(name) {
        return;
    }
    let (stream, bytes) = (&Stream::new(zipf(len)), size_of::<TopK<u64, BUCKETS>>());
    let make = Box::<TopK<u64, BUCKETS>>::default;
    let add = |sketch: &mut Box<TopK<u64, BUCKETS>>| stream.keys.iter().for_each(|&key| sketch.add(key, 1).unwrap());
    let recall = |sketch: &TopK<u64, BUCKETS>| stream.recall(sketch.ranked().map(|entry| *entry.key));
    let mut sketch = make();
    add(&mut sketch);
    let ours = recall(&sketch);

    let tried = [false, true].map(|weighted| {
        let mut modes = Vec::new();
        for mode in RATES.map(|rate| Mode::new(peer, bytes, rate, weighted)) {
            if modes.last().is_none_or(|(recall, _)| *recall < ours) {
                modes.push((mode.recall(stream), mode));
            }
        }
        modes
    });
    let recalls: Vec<_> = tried.iter().flatten().map(|(recall, mode)| format!("{} {recall}", mode.name)).collect();
    println!("# {name}, in {bytes} bytes, recall of {TOP}: {OURS} {ours}; {}", recalls.join("; "));
    let bar = tried.iter().flatten().map(|(recall, _)| ours.min(*recall)).max().unwrap();

    let mut row = options.row(name, stream.keys.len()).enter(OURS, make, add, |s, ()| recall(s) >= PASSABLE.max(bar));
    for modes in &tried {
        let fastest = |least| modes.iter().find(|(recall, _)| *recall >= least);
        if let Some((_, mode)) = fastest(bar) {
            row = mode.enter(row, stream, bar);
        }
        if let Some((_, mode)) = fastest(PASSABLE).filter(|(recall, _)| *recall < bar) {
            row = mode.enter(row, stream, PASSABLE).for_scale();
        }
    }
    row.run();
}

pub fn run(options: &Options) {
    const SMALL: usize = size::top_k_buckets_within::<u64, u32>(18 * 1024);
    const LARGE: usize = size::top_k_buckets_within::<u64, u32>(256 * 1024);
    let peer = &Peer::load("DPDK")[0];
    // SAFETY: this is the type in dpdk.c, and it is called once.
    assert!(unsafe { peer.function::<unsafe extern "C" fn() -> bool>("start")() }, "DPDK did not start");
    race::<SMALL>(options, "dpdk.top_k_18k", peer, 1_000_000);
    race::<LARGE>(options, "dpdk.top_k_256k", peer, 1_000_000);
    // Sampling does best with wide rows and a long stream.
    race::<LARGE>(options, "dpdk.long_256k", peer, 10_000_000);
}
