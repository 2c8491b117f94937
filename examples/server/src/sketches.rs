//! All of the service's sketch code. Times are milliseconds.

use sketchlet::window::Pane;
use sketchlet::{HeapRateLimiter, HeapRecentFilter, HeapSharded, Quota, Result};
use sketchlet::{Histogram, HyperLogLog, TopK, Window, size};

const MINUTE: u64 = 60_000;
const PEAK_REQUESTS_A_MINUTE: u64 = 600_000;
const QUOTA: Quota = Quota::new(100, MINUTE);

pub type Users = HyperLogLog<{ size::hll_registers(0.01) }>;
pub type Paths = TopK<String, { size::top_k_buckets(20) }>;
pub type Micros = Histogram<{ size::histogram_buckets(60_000_000, 6) }>;
/// Seven panes of ten seconds always hold the last minute.
pub type LastMinute<P> = Window<P, 7, 10_000>;

/// What every request writes to, through `&self`.
pub struct Live {
    pub limiter: HeapRateLimiter,
    pub request_ids: HeapRecentFilter,
    pub users: HeapSharded<Users>,
    pub paths: HeapSharded<Paths>,
    pub micros: HeapSharded<Micros>,
}

impl Live {
    pub fn new() -> Result<Self> {
        let width = size::rate_limiter_width(PEAK_REQUESTS_A_MINUTE, QUOTA.limit);
        Ok(Self {
            limiter: HeapRateLimiter::new(width, QUOTA)?,
            request_ids: HeapRecentFilter::with_capacity(PEAK_REQUESTS_A_MINUTE, 1e-6, MINUTE)?,
            users: HeapSharded::new(|| Ok(Users::new()))?,
            paths: HeapSharded::new(|| Ok(Paths::new()))?,
            micros: HeapSharded::new(|| Ok(Micros::new()))?,
        })
    }

    pub fn record(&self, user: &[u8], path: &str, micros: u64) -> Result<()> {
        self.users.shard().insert(user);
        self.micros.shard().record(micros);
        self.paths.shard().add(path, 1)
    }
}

/// What one thread gathers from [`Live`], and owns.
#[derive(Default)]
pub struct History {
    pub users: LastMinute<Users>,
    pub paths: LastMinute<Paths>,
    pub micros: LastMinute<Micros>,
}

impl History {
    pub fn collect(&mut self, live: &Live, now: u64) -> Result<()> {
        drain(&live.users, &mut self.users, now)?;
        drain(&live.micros, &mut self.micros, now)?;
        drain(&live.paths, &mut self.paths, now)
    }
}

fn drain<P: Pane + Clone>(live: &HeapSharded<P>, past: &mut LastMinute<P>, now: u64) -> Result<()> {
    // The clock is our own, so even a long stall or a restart is to be believed.
    past.resume(now);
    live.drain_into(past.at(now)?)
}
