//! A server's bookkeeping in fixed memory. Worker threads hold each user to a limit, and a reporter
//! thread reads distinct users, the top users and the 99th percentile over a rolling window.
//!
//! `cargo run --release --example server`. The requests and their latencies are simulated.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use sketchlet::window::{ConstPane, Pane};
use sketchlet::{
    AtomicHistogram, AtomicHyperLogLog, Decision, Digest, Histogram, HyperLogLog, RateLimiter,
    Result, TopK, Window, size,
};

const WORKERS: usize = 4;
const RUN_MILLIS: u64 = 5000;
const REPORT_MILLIS: u64 = 500;

/// Each user gets this many requests a second.
const LIMIT: u32 = 100;
const PEAK_REQUESTS_A_SECOND: u64 = 50_000;
/// The user who sends a fifth of all requests during the first two seconds.
const SCRAPER: u64 = 666_666;

const REGISTERS: usize = size::hll_registers(0.02);
const BUCKETS: usize = size::histogram_buckets(60_000_000, 6);

type TopUsers = TopK<u64, { size::top_k_buckets(20) }>;
/// Ticks are milliseconds. Five panes of half a second always hold the last two seconds.
type History = Window<Traffic, 5, 500>;

/// What the workers write.
struct Server {
    limiter: RateLimiter<{ size::rate_limiter_width(PEAK_REQUESTS_A_SECOND, LIMIT) }, LIMIT, 1000>,
    users: AtomicHyperLogLog<REGISTERS>,
    micros: AtomicHistogram<BUCKETS>,
    refused: AtomicU32,
    /// Top-K has no atomic form. Each worker has its own, and only the reporter contends for it.
    top: [Mutex<TopUsers>; WORKERS],
}

/// What the reporter has collected for one stretch of time.
#[derive(Clone)]
struct Traffic {
    users: HyperLogLog<REGISTERS>,
    micros: Histogram<BUCKETS>,
    refused: u32,
    top: TopUsers,
}

impl Pane for Traffic {
    fn clear(&mut self) {
        *self = Self::EMPTY;
    }

    fn merge(&mut self, other: &Self) -> Result<()> {
        self.refused += other.refused;
        self.users.merge(&other.users)?;
        self.micros.merge(&other.micros)?;
        self.top.merge(&other.top)
    }
}

impl ConstPane for Traffic {
    const EMPTY: Self = Self {
        users: HyperLogLog::new(),
        micros: Histogram::new(),
        refused: 0,
        top: TopK::new(),
    };
}

impl Server {
    const fn new() -> Self {
        Self {
            limiter: RateLimiter::new(),
            users: AtomicHyperLogLog::new(),
            micros: AtomicHistogram::new(),
            refused: AtomicU32::new(0),
            top: [const { Mutex::new(TopK::new()) }; WORKERS],
        }
    }

    fn handle(&self, worker: usize, request: Request, now: u64) -> Result<()> {
        self.users.insert(request.user);
        match self.limiter.check(request.user, 1, now) {
            // An overloaded limiter cannot tell who is to blame, and this server then fails open.
            Decision::Allow { .. } | Decision::Overloaded { .. } => {
                self.micros.record(request.micros);
            }
            _ => _ = self.refused.fetch_add(1, Relaxed),
        }
        self.top[worker].lock().unwrap().add(request.user, 1)
    }

    /// Moves everything since the last call to `pane`, while the workers carry on.
    fn collect(&self, pane: &mut Traffic) -> Result<()> {
        self.users.drain_into(&mut pane.users)?;
        self.micros.drain_into(&mut pane.micros)?;
        pane.refused += self.refused.swap(0, Relaxed);
        self.top.iter().try_for_each(|shard| {
            let taken = std::mem::take(&mut *shard.lock().unwrap());
            pane.top.merge(&taken)
        })
    }
}

#[derive(Clone, Copy)]
struct Request {
    user: u64,
    micros: u64,
}

impl Request {
    /// A worker's request of this number: from one of 100,000 users, low numbers most often.
    fn simulate(worker: usize, number: u64, now: u64) -> Self {
        let uniform = |salt: u8| {
            let digest: Digest = Digest::of((worker, number, salt));
            (digest.to_bits() >> 11) as f64 / (1u64 << 53) as f64
        };
        let user = if now < 2000 && number.is_multiple_of(5) {
            SCRAPER
        } else {
            (100_000.0 * uniform(0).powi(2)) as u64
        };
        let micros = (400.0 / (1.0 - uniform(1)).sqrt()) as u64;
        Self { user, micros }
    }
}

fn report(server: &Server, history: &History, now: u64) -> Result<()> {
    let recent = history.view(now).merged()?;
    let top = recent.top.ranked().take(3);
    let top: Vec<_> = top
        .map(|user| format!("{} ({})", user.key, user.lower))
        .collect();
    let p99 = match recent.micros.try_quantile(0.99) {
        Ok(micros) => micros.to_string(),
        Err(sketchlet::Error::AboveRange) => format!(">{}", recent.micros.highest()),
        Err(_) => "-".to_owned(),
    };
    println!(
        "{now:>5} {:>7} {:>8} {:>6} {:>7} {:>6}  {}",
        recent.micros.count(),
        recent.refused,
        recent.users.estimate(),
        p99,
        server.limiter.noise_floor(now),
        top.join(", "),
    );
    Ok(())
}

fn main() -> Result<()> {
    static SERVER: Server = Server::new();
    let start = Instant::now();
    let clock = move || start.elapsed().as_millis() as u64;

    let work = move |worker| -> Result<()> {
        for number in (0..).take_while(|_| clock() < RUN_MILLIS) {
            let now = clock();
            SERVER.handle(worker, Request::simulate(worker, number, now), now)?;
            if number.is_multiple_of(50) {
                thread::sleep(Duration::from_millis(5));
            }
        }
        Ok(())
    };
    let watch = move || -> Result<()> {
        let mut history = History::new();
        println!(
            "Over the last two seconds, in {} bytes:",
            size_of::<(Server, History)>()
        );
        println!("   ms  served  refused  users  p99 us  noise  top users (requests)");
        while clock() < RUN_MILLIS {
            thread::sleep(Duration::from_millis(REPORT_MILLIS));
            let now = clock();
            history.resume(now);
            SERVER.collect(history.at(now)?)?;
            report(&SERVER, &history, now)?;
        }
        Ok(())
    };

    let workers = (0..WORKERS).map(|worker| thread::spawn(move || work(worker)));
    let threads: Vec<_> = workers.chain([thread::spawn(watch)]).collect();
    threads
        .into_iter()
        .try_for_each(|thread| thread.join().unwrap())
}

#[test]
fn live_collection_accounts_for_every_request_and_holds_users_to_the_limit() -> Result<()> {
    const EACH: u64 = 10_000;
    static SERVER: Server = Server::new();
    let requests = |worker| (0..EACH).map(move |number| Request::simulate(worker, number, 0));
    let work = |worker| move || requests(worker).try_for_each(|r| SERVER.handle(worker, r, 0));
    let workers: Vec<_> = (0..WORKERS).map(work).map(thread::spawn).collect();
    let mut history = History::new();
    while !workers.iter().all(|worker| worker.is_finished()) {
        SERVER.collect(history.at(0)?)?;
    }
    workers.into_iter().try_for_each(|w| w.join().unwrap())?;
    SERVER.collect(history.at(600)?)?;

    let mut exact = std::collections::HashMap::<u64, u32>::new();
    for request in (0..WORKERS).flat_map(requests) {
        *exact.entry(request.user).or_default() += 1;
    }
    let excess: u32 = exact.values().map(|sent| sent.saturating_sub(LIMIT)).sum();
    let seen = history.view(600).merged()?;
    assert_eq!(
        seen.micros.count() + u64::from(seen.refused),
        EACH * WORKERS as u64
    );
    // Other users' share of their cells refuses the few heavy users slightly early.
    assert!((excess..excess + LIMIT).contains(&seen.refused));
    assert_eq!(
        seen.top.ranked().next().map(|user| *user.key),
        Some(SCRAPER)
    );
    assert!(seen.users.estimate().abs_diff(exact.len() as u64) < exact.len() as u64 / 20);
    assert!(
        seen.micros
            .quantile(0.99)
            .is_some_and(|p99| (3600..4400).contains(&p99))
    );
    assert!(history.view(3000).merged()?.micros.is_empty());
    Ok(())
}
