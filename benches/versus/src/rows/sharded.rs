//! `Sharded` beside other crates, and how it scales.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Barrier, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use datasketches::frequencies::FrequentItemsSketch;
use pingora_limits::estimator::Estimator;
use sketchlet::window::ConstPane;
use sketchlet::{CountMin, HeapSharded, Histogram, HyperLogLog, TDigest, TopK, size};

use crate::data::{keys, near, zipf};
use crate::harness::{MIN_ROUNDS, OURS, Options};

const KEYS_A_THREAD: usize = 1_000_000;

type Counts = CountMin<4096, 4>;
/// As large as DataSketches' table of 1,024 keys.
type Top = TopK<u64, { size::top_k_buckets_within::<u64, u32>(18 * 1024) }>;
type Distinct = HyperLogLog<16384>;
type Latencies = Histogram<{ size::histogram_buckets(60_000_000, 6) }>;

/// A sketch that the rows can feed with any key.
trait Fed: ConstPane + Clone + Send {
    const NAME: &str;

    fn feed(&mut self, key: u64);

    /// Whether it can be the sketch of this many updates, with this many distinct keys.
    fn is_of(&self, updates: u64, distinct: usize) -> bool;
}

macro_rules! fed {
    ($($type:ty, $name:literal, |$s:ident, $key:ident| $feed:expr, |$updates:pat_param, $distinct:pat_param| $check:expr;)*) => {$(
        impl Fed for $type {
            const NAME: &str = $name;

            #[inline(always)]
            fn feed(&mut self, $key: u64) {
                let $s = self;
                $feed;
            }

            fn is_of(&self, $updates: u64, $distinct: usize) -> bool {
                let $s = self;
                $check
            }
        }
    )*};
}
fed! {
    Counts, "cms", |s, key| s.add(key, 1), |updates, _| s.total() == updates;
    Top, "top_k", |s, key| s.add(key, 1).unwrap(), |updates, _| (1..=updates).contains(&s.entries().map(|e| e.lower).sum());
    Distinct, "hll", |s, key| s.insert(key), |_, distinct| near(s.estimate() as f64, distinct as f64, 0.05);
    Latencies, "histogram", |s, key| s.record(key >> 40), |updates, _| s.count() == updates;
    TDigest, "t_digest", |s, key| s.insert((key >> 40) as f64).unwrap(), |updates, _| s.count() == updates;
}

/// Two shards for each thread, as `HeapSharded::new` gives when there is a thread for each core.
fn sharded<P: Fed>(threads: usize) -> HeapSharded<P> {
    HeapSharded::with_shards(2 * threads, || Ok(P::EMPTY)).unwrap()
}

#[inline(never)]
fn in_a_burst(sketch: &mut impl Fed, keys: &[u64]) {
    keys.iter().for_each(|&key| sketch.feed(key));
}

#[inline(never)]
fn key_by_key(sketch: &HeapSharded<impl Fed>, keys: &[u64]) {
    keys.iter().for_each(|&key| sketch.shard().feed(key));
}

#[inline(never)]
fn under_a_lock(sketch: &Mutex<impl Fed>, keys: &[u64]) {
    keys.iter().for_each(|&key| sketch.lock().unwrap().feed(key));
}

/// On cache lines of its own.
#[repr(align(128))]
struct Apart<T>(T);

pub fn count_min(options: &Options) {
    let keys = keys(0..(KEYS_A_THREAD * options.threads) as u64);
    let bursts: fn(&HeapSharded<Counts>, &[u64]) = |sketch, keys| {
        for burst in keys.chunks(32) {
            let mut shard = sketch.shard();
            burst.iter().for_each(|&key| shard.feed(key));
        }
    };
    for (name, add) in [("sharded_cms.burst", bursts), ("sharded_cms.uniform", key_by_key)] {
        options
            .row(name, KEYS_A_THREAD)
            .enter_shared(OURS, &keys, || sharded(options.threads), add, |s| s.total() == Ok(keys.len() as u64))
            .enter_shared(
                "pingora-limits",
                &keys,
                || Estimator::new(4, 4096),
                |s, keys| keys.iter().for_each(|key| _ = s.incr(key, 1)),
                |s| (1..keys.len() as isize / 1000).contains(&s.get(keys[0])),
            )
            .run();
    }
}

pub fn top_k(options: &Options) {
    let keys = zipf(KEYS_A_THREAD * options.threads);
    let first = crate::data::keys(0..1)[0];
    let right = |count: u64| near(count as f64, keys.iter().filter(|&&key| key == first).count() as f64, 0.01);
    let locked = |_| Apart(Mutex::new(FrequentItemsSketch::<u64>::new(1024).unwrap()));
    options
        .row("sharded_top_k.zipf", KEYS_A_THREAD)
        .enter_shared(
            OURS,
            &keys,
            || sharded::<Top>(options.threads),
            key_by_key,
            |s| right(s.bounds(first).unwrap().lower),
        )
        .enter_shared(
            "datasketches",
            &keys,
            || (Vec::from_iter((0..options.threads).map(locked)), AtomicUsize::new(0)),
            |(all, next), keys| {
                let own = &all[next.fetch_add(1, Relaxed)].0;
                keys.iter().for_each(|&key| own.lock().unwrap().update(key));
            },
            |(all, _)| right(all.iter().map(|own| own.0.lock().unwrap().estimate(&first)).sum()),
        )
        .run();
}

/// Calls `$row` for each family.
macro_rules! each_family {
    ($row:ident($options:expr)) => {
        for row in [$row::<Counts>, $row::<Top>, $row::<Distinct>, $row::<Latencies>, $row::<TDigest>] {
            row($options);
        }
    };
}

/// The reader's time for each of 192 written shards, with no writer in its way.
pub fn drain(options: &Options) {
    fn row<P: Fed>(options: &Options) {
        const WRITTEN: usize = 192;
        let keys = keys(0..2000);
        let written = || {
            let sketch = sharded::<P>(WRITTEN);
            let mut held = Vec::from_iter((0..WRITTEN).map(|_| sketch.shard()));
            held.iter_mut().for_each(|shard| in_a_burst(&mut **shard, &keys));
            drop(held);
            (sketch, Box::new(P::EMPTY))
        };
        options
            .row(&format!("sharded_drain.{}", P::NAME), WRITTEN)
            .enter(
                OURS,
                written,
                |(sketch, all)| sketch.drain_into(all).unwrap(),
                |(_, all), ()| all.is_of((WRITTEN * keys.len()) as u64, keys.len()),
            )
            .run();
    }
    each_family!(row(options));
}

/// The scheduler can take this long to give each new thread a core of its own.
const WARM_UP: Duration = Duration::from_millis(20);
const ROUND: Duration = Duration::from_millis(30);
const BURST: usize = 1024;
/// Threads for each core, in the crowded case.
const CROWD: usize = 8;

/// Gives bursts of `keys` to `feed`, on a thread for each state. Returns the number of keys in all,
/// and the keys a second in the round that follows the warm-up.
fn race<S: Send>(states: &mut [S], keys: &[u64], feed: impl Fn(&mut S, &[u64]) + Sync) -> (u64, f64) {
    let (ready, start) = (Barrier::new(states.len()), OnceLock::new());
    let work = |state: &mut S| {
        ready.wait();
        let (start, mut fed, mut timed) = (start.get_or_init(Instant::now), 0, 0);
        // Whole passes, so that every key is fed, and the clock costs nothing.
        loop {
            keys.chunks(BURST).for_each(|burst| feed(black_box(&mut *state), burst));
            fed += keys.len() as u64;
            match start.elapsed() {
                time if time < WARM_UP => {}
                time if time < WARM_UP + ROUND => timed += keys.len() as u64,
                _ => return (fed, timed as f64 / ROUND.as_secs_f64()),
            }
        }
    };
    thread::scope(|scope| {
        let workers = Vec::from_iter(states.iter_mut().map(|state| scope.spawn(|| work(state))));
        let results = workers.into_iter().map(|worker| worker.join().expect("a worker failed"));
        results.fold((0, 0.0), |all, own| (all.0 + own.0, all.1 + own.1))
    })
}

/// One stream of keys, on the cores that the options name. A rate is keys a second, of all threads.
struct Trial<'a> {
    cores: usize,
    keys: &'a [u64],
    distinct: usize,
}

impl Trial<'_> {
    fn private_rate<P: Fed, S: Send>(&self, threads: usize, make: fn(P) -> S, feed: fn(&mut S, &[u64])) -> f64 {
        let mut sketches = Vec::from_iter((0..threads).map(|_| Apart(make(P::EMPTY))));
        race(&mut sketches, self.keys, |own, keys| feed(&mut own.0, keys)).1
    }

    /// If `is_drained`, one more thread drains the sketch, and sleeps for a millisecond, in turns.
    fn shared_rate<P: Fed, S: Send>(
        &self,
        states: &mut [S],
        is_drained: bool,
        feed: impl Fn(&mut S, &HeapSharded<P>, &[u64]) + Sync,
    ) -> f64 {
        let (sketch, mut all, done) = (sharded(self.cores), Box::new(P::EMPTY), OnceLock::new());
        let (fed, rate) = thread::scope(|scope| {
            if is_drained {
                scope.spawn(|| {
                    while done.get().is_none() {
                        sketch.drain_into(&mut *all).unwrap();
                        thread::sleep(Duration::from_millis(1));
                    }
                });
            }
            *done.get_or_init(|| race(states, self.keys, |state, keys| feed(state, &sketch, keys)))
        });
        sketch.drain_into(&mut all).unwrap();
        assert!(all.is_of(fed, self.distinct), "{}: a wrong answer", P::NAME);
        rate
    }

    fn rate<P: Fed>(&self, threads: usize, is_drained: bool) -> f64 {
        self.shared_rate::<P, _>(&mut vec![(); threads], is_drained, |(), sketch, keys| key_by_key(sketch, keys))
    }

    /// The 99.9th percentile of a writer's nanoseconds for a key, with one reading of the clock.
    fn tail<P: Fed>(&self, threads: usize, is_drained: bool) -> f64 {
        let mut times = Vec::from_iter((0..threads).map(|_| Apart(Latencies::new())));
        self.shared_rate::<P, _>(&mut times, is_drained, |times, sketch, keys| {
            for &key in keys {
                let start = Instant::now();
                sketch.shard().feed(key);
                times.0.record(start.elapsed().as_nanos() as u64);
            }
        });
        let mut all = Latencies::new();
        times.iter().for_each(|own| all.merge(&own.0).unwrap());
        all.quantile(0.999).map_or(f64::INFINITY, |nanos| nanos as f64)
    }

    /// One round of the figures that [`scaling`] names.
    fn figures<P: Fed>(&self) -> [f64; 10] {
        let (cores, crowd) = (self.cores, CROWD * self.cores);
        let private = |threads| self.private_rate::<P, _>(threads, |own| own, |own, keys| in_a_burst(own, keys));
        let (alone, together) = (private(1), private(cores));
        let burst = self.shared_rate::<P, _>(&mut vec![(); cores], false, |(), sketch, keys| {
            in_a_burst(&mut *sketch.shard(), keys);
        });
        let locked = self.private_rate::<P, _>(cores, Mutex::new, |own, keys| under_a_lock(own, keys));
        let each = self.rate::<P>(cores, false);
        [
            1e9 * cores as f64 / each,
            each / self.rate::<P>(1, false),
            together / alone,
            burst / together,
            each / locked,
            self.rate::<P>(cores, true) / each,
            self.rate::<P>(crowd, false) / each,
            self.rate::<P>(crowd, true) / each,
            self.tail::<P>(cores, true),
            self.tail::<P>(crowd, true),
        ]
    }
}

pub fn scaling(options: &Options) {
    fn rows<P: Fed>(options: &Options) {
        const LEN: usize = 16 * BURST;
        for (stream, keys) in [("uniform", keys(0..LEN as u64)), ("zipf", zipf(LEN)), ("hot", vec![7 << 40; LEN])] {
            let name = format!("sharded_scaling.{}.{stream}", P::NAME);
            if !options.wants(&name) {
                continue;
            }
            let distinct = hashbrown::HashSet::<_>::from_iter(&keys).len();
            let trial = Trial { cores: options.threads, keys: &keys, distinct };
            let (start, mut rounds) = (Instant::now(), Vec::new());
            while rounds.len() < MIN_ROUNDS || start.elapsed() < options.budget {
                rounds.push(trial.figures::<P>());
            }
            let median = |column: usize| {
                let mut figures = Vec::from_iter(rounds.iter().map(|round| round[column]));
                figures.sort_by(f64::total_cmp);
                format!("\t{:.2}", figures[figures.len() / 2])
            };
            println!("#   {name}{}", String::from_iter((0..rounds[0].len()).map(median)));
        }
    }
    let (threads, crowd) = (options.threads, CROWD * options.threads);
    println!(
        "# On {threads} threads, with a shard taken for each key. Speeds are ratios, and higher is better.\n\
         #   row\tns a key\tgain over one thread\tprivate sketches' gain\tbursts of {BURST} / private\
         \t/ a Mutex each\tdrained each ms\t{crowd} threads\tboth\tp99.9 ns, drained\tp99.9 ns, both"
    );
    each_family!(rows(options));
}
