//! The rate limiter and the recent filter. A time is the wall clock's, for each key of one thread.

use std::hash::RandomState;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use pingora_limits::rate::Rate;
use sketchlet::hash::Standard;
use sketchlet::{HeapRateLimiter, HeapRecentFilter, Quota, size};

use crate::data::{FOLD, keys};
use crate::governed::{Governor, NANOS_A_SECOND};
use crate::harness::{OURS, Options};

const CALLS_A_THREAD: usize = 200_000;

/// A sketch, and how many calls it has let through.
type Counted<S> = (S, AtomicUsize);

fn counted<S>(sketch: S) -> Counted<S> {
    (sketch, AtomicUsize::new(0))
}

/// Each thread's calls are spread evenly over one second.
#[inline(always)]
fn count<S>((sketch, passed): &Counted<S>, keys: &[u64], passes: impl Fn(&S, u64, u64) -> bool) {
    let times = (0..).step_by(NANOS_A_SECOND as usize / CALLS_A_THREAD);
    passed.fetch_add(keys.iter().zip(times).filter(|&(&key, now)| passes(sketch, key, now)).count(), Relaxed);
}

pub fn limiter(options: &Options) {
    const LIMIT: u32 = 100;
    let (clients, mut rng) = (keys(0..100_000), fastrand::Rng::with_seed(1));
    let calls: Vec<u64> = (0..CALLS_A_THREAD * options.threads).map(|_| clients[rng.usize(..clients.len())]).collect();
    let (width, quota) = (size::rate_limiter_width(calls.len() as u64, LIMIT), Quota::new(LIMIT, NANOS_A_SECOND));
    let all_passed = |passed: &AtomicUsize| passed.load(Relaxed) == calls.len();
    // The table has every client already, so that its growth is not timed.
    fn warm<H: std::hash::BuildHasher + Clone>(clients: &[u64], hasher: H) -> Counted<Governor<H>> {
        let governor = Governor::per_second(LIMIT, hasher);
        assert!(clients.iter().all(|&client| governor.allows(client, 0)));
        counted(governor)
    }
    options
        .row("limiter.check", CALLS_A_THREAD)
        .enter_shared(
            OURS,
            &calls,
            || counted(HeapRateLimiter::new(width, quota).unwrap()),
            |s, keys| count(s, keys, |s, key, now| s.check(key, 1, now).is_allowed()),
            |s| all_passed(&s.1),
        )
        .enter_shared(
            "governor",
            &calls,
            || warm(&clients, RandomState::new()),
            |s, keys| count(s, keys, Governor::allows),
            |s| all_passed(&s.1),
        )
        .enter_shared(
            "pingora-limits, with its own clock",
            &calls,
            || counted(Rate::new_with_estimator_config(Duration::from_secs(1), 4, 16_384)),
            |s, keys| count(s, keys, |s, key, _| s.observe(&key, 1) <= LIMIT as isize),
            |s| s.1.load(Relaxed) > 0,
        )
        .for_scale()
        .run();
    options
        .row("limiter.check_public", CALLS_A_THREAD)
        .enter_shared(
            OURS,
            &calls,
            || counted(HeapRateLimiter::with_scheme(width, quota, Standard::<0>).unwrap()),
            |s, keys| count(s, keys, |s, key, now| s.check(key, 1, now).is_allowed()),
            |s| all_passed(&s.1),
        )
        .enter_shared(
            "governor",
            &calls,
            || warm(&clients, FOLD),
            |s, keys| count(s, keys, Governor::allows),
            |s| all_passed(&s.1),
        )
        .run();
}

pub fn recent(options: &Options) {
    let distinct = CALLS_A_THREAD * options.threads * 9 / 10;
    let ids = keys(0..distinct as u64);
    let calls: Vec<u64> = ids.iter().cycle().take(CALLS_A_THREAD * options.threads).copied().collect();
    let is_right = |new: &AtomicUsize| (distinct - distinct / 1000..=distinct).contains(&new.load(Relaxed));
    let cache = || moka::sync::Cache::builder().initial_capacity(distinct).time_to_live(Duration::from_secs(60));
    options
        .row("recent.insert", CALLS_A_THREAD)
        .enter_shared(
            OURS,
            &calls,
            || counted(HeapRecentFilter::with_capacity(distinct as u64, 0.001, NANOS_A_SECOND).unwrap()),
            |s, keys| count(s, keys, |s, key, now| s.insert(key, now)),
            |s| is_right(&s.1),
        )
        .enter_shared(
            "moka",
            &calls,
            || counted(cache().build_with_hasher(FOLD)),
            |s, keys| count(s, keys, |s, key, _| s.entry(key).or_insert(()).is_fresh()),
            |s| is_right(&s.1),
        )
        .run();
}
