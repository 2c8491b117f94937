//! governor's keyed limiter on a clock that the caller sets, as ours is.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;

use governor::clock::Clock;
use governor::middleware::NoOpMiddleware;
use governor::nanos::Nanos;
use governor::state::keyed::DashMapStateStore;
use governor::{Quota, RateLimiter};

pub const NANOS_A_SECOND: u64 = 1_000_000_000;

thread_local! {
    static NOW: Cell<u64> = const { Cell::new(0) };
}

struct GivenClock;

impl Clock for GivenClock {
    type Instant = Nanos;

    fn now(&self) -> Nanos {
        NOW.get().into()
    }
}

pub struct Governor<K: Hash + Eq + Clone, H: BuildHasher + Clone>(
    RateLimiter<K, DashMapStateStore<K, H>, GivenClock, NoOpMiddleware<Nanos>>,
);

impl<K: Hash + Eq + Clone, H: BuildHasher + Clone> Governor<K, H> {
    pub fn per_second(limit: u32, hasher: H) -> Self {
        NOW.set(0);
        let quota = Quota::per_second(NonZeroU32::new(limit).expect("a limit of zero"));
        Self(RateLimiter::new(quota, DashMapStateStore::with_hasher(hasher), GivenClock))
    }

    #[inline(always)]
    pub fn allows(&self, key: K, nanos: u64) -> bool {
        NOW.set(nanos);
        self.0.check_key(&key).is_ok()
    }
}
