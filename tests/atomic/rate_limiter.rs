#![cfg(any(target_has_atomic = "64", feature = "portable-atomic"))]

use std::collections::HashMap;

use proptest::prelude::*;
use sketchlet::atomic::AtomicCell;
use sketchlet::hash::Seeded;
use sketchlet::rate_limiter::BorrowedRateLimiter;
use sketchlet::{Decision, Error, HeapRateLimiter, Quota, RateLimiter, size};

use crate::common::{Rng, proptest_config};
use crate::race;

const MAX_LIMIT: u32 = 1_048_574;

fn allow(remaining: u32) -> Decision {
    Decision::Allow { remaining }
}

fn deny(retry_after: u64) -> Decision {
    Decision::Deny { retry_after }
}

/// The definition, with a count for each key and window, and a search for the time to retry.
struct Exact {
    quota: Quota,
    spent: HashMap<(u8, u64), u32>,
}

impl Exact {
    fn remaining_after(&self, key: u8, cost: u32, now: u64) -> Option<u32> {
        let Quota { limit, window, .. } = self.quota;
        let spent = |number| u64::from(self.spent.get(&(key, number)).copied().unwrap_or(0));
        let previous = (now / window).checked_sub(1).map_or(0, spent);
        let faded = (previous * (window - now % window)).div_ceil(window);
        limit.checked_sub(cost + (spent(now / window) + faded) as u32)
    }

    fn check(&mut self, key: u8, cost: u32, now: u64) -> Decision {
        if let Some(remaining) = self.remaining_after(key, cost, now) {
            *self
                .spent
                .entry((key, now / self.quota.window))
                .or_default() += cost;
            return allow(remaining);
        }
        let fits = |wait: &u64| self.remaining_after(key, cost, now + wait).is_some();
        let wait = (1..=2 * self.quota.window).find(fits);
        wait.map_or(Decision::TooCostly, deny)
    }
}

#[test]
fn the_noise_floor_is_what_the_unluckiest_new_keys_seem_to_have_spent() {
    let limiter = HeapRateLimiter::new(64, Quota::new(1000, 10)).unwrap();
    for key in 0..3000 {
        assert!(matches!(limiter.check(key, 1, 0), Decision::Allow { .. }));
    }
    let floor = limiter.noise_floor(0);
    let seeming_to_pass = |spent: u32| {
        let is_refused =
            |key: &i32| !matches!(limiter.peek(key, 1000 - spent, 0), Decision::Allow { .. });
        (-5000..0).filter(is_refused).count()
    };
    assert!(seeming_to_pass(floor) <= 100 && seeming_to_pass(floor - 1) >= 25);
    assert!(format!("{limiter:?}").contains("width: 64"));
}

#[test]
fn a_refusal_blames_the_crowd_once_it_takes_half_of_the_limit() {
    for (keys, blames_crowd) in [(64 * 250, false), (64 * 750, true)] {
        let limiter = HeapRateLimiter::new(64, Quota::new(1000, 10)).unwrap();
        for key in 0..keys {
            assert!(matches!(limiter.check(key, 1, 0), Decision::Allow { .. }));
        }
        while let Decision::Allow { .. } = limiter.check(-1, 1, 0) {}
        let refusal = limiter.check(-1, 1, 0);
        assert_eq!(matches!(refusal, Decision::Overloaded { .. }), blames_crowd);
    }
}

proptest! {
    #![proptest_config(proptest_config(200))]

    #[test]
    fn a_roomy_limiter_decides_as_the_definition_does(
        (limit, window) in (1..20u32, 1..30u64),
        // The second start crosses the point where window numbers wrap.
        first_window in prop_oneof![Just(0u64), Just((1 << 24) - 3), Just(1 << 58)],
        requests in prop::collection::vec((0..3u8, 0..9u32, prop_oneof![5 => 0..4u64, 1 => 0..70u64]), 0..150),
    ) {
        let limiter = HeapRateLimiter::new(1000, Quota::new(limit, window)).unwrap();
        let mut exact = Exact { quota: limiter.quota(), spent: HashMap::new() };
        let mut now = first_window * window;
        for (key, cost, pause) in requests {
            now += pause;
            let expected = exact.check(key, cost, now);
            prop_assert_eq!(limiter.peek(key, cost, now), expected);
            prop_assert_eq!(limiter.check(key, cost, now), expected);
        }
    }

    #[test]
    fn a_crowded_limiter_with_late_clocks_never_passes_a_limit_and_tells_when_to_retry(seed: u64) {
        let (limiter, mut rng) = (RateLimiter::<64, 10, 50>::new(), Rng(seed));
        let mut spent = HashMap::<_, u32>::new();
        for step in 0..3000 {
            let now = 50 + step / 10 - rng.below(51);
            let (key, cost) = (rng.below(300) >> rng.below(8), 1 + rng.below(4) as u32);
            match limiter.check(key, cost, now) {
                Decision::Allow { .. } => *spent.entry((key, now / 50)).or_default() += cost,
                Decision::Deny { retry_after } | Decision::Overloaded { retry_after } => {
                    prop_assert!(limiter.peek(key, cost, now + retry_after).is_allowed());
                    prop_assert!(!limiter.peek(key, cost, now + retry_after - 1).is_allowed());
                }
                _ => prop_assert!(false),
            }
        }
        prop_assert_eq!(spent.values().max(), Some(&10));
    }
}

#[test]
fn sixty_four_threads_get_exactly_the_limit_in_each_window() {
    let limiter = RateLimiter::<64, 5000, 100>::new();
    let allowed = |now| {
        (0..200)
            .filter(|_| limiter.check("hot", 1, now).is_allowed())
            .count()
    };
    // Half of the first window's spending has faded by 150, and all of it by 300.
    for (now, room) in [(0, 5000), (150, 2500), (300, 5000)] {
        let raced: usize = race(64, |_| allowed(now)).iter().sum();
        // Each thread can hold back the others by the one request that it has in flight.
        assert!((room - 63..=room).contains(&raced), "{raced} of {room}");
        assert_eq!(raced + allowed(now), room);
    }
}

#[test]
fn threads_that_rotate_windows_under_each_other_never_pass_a_limit() {
    let limiter = RateLimiter::<256, 300, 100>::new();
    for edge in (100..2000).step_by(100) {
        limiter.clear();
        let allowed = race(16, |thread| {
            let now = edge - 1 + thread as u64 % 2;
            (0..100)
                .filter(|_| limiter.check("hot", 1, now).is_allowed())
                .count()
        });
        assert!((300 - 15..=300).contains(&allowed.iter().sum::<usize>()));
    }
}

#[test]
fn a_very_late_request_erases_nothing_and_a_restarted_clock_locks_nobody_out() {
    let limiter = RateLimiter::<64, 10, 100>::new();
    let now = 5000 * 100;
    assert_eq!(limiter.check("key", 6, now), allow(4));
    assert_eq!(limiter.check("key", 3, now - 1024 * 100), allow(1));
    assert_eq!(limiter.peek("key", 0, now), allow(1));
    assert_eq!(limiter.check("key", 10, 0), allow(0));
}

#[test]
fn spending_that_is_as_old_as_the_window_numbers_counts_again_for_a_bounded_time() {
    let limiter = RateLimiter::<64, 10, 1>::new();
    assert_eq!(limiter.check("key", 10, 0), allow(0));
    let first_refused = (1 << 24) - 1024;
    assert_eq!(limiter.peek("key", 10, first_refused - 1), allow(0));
    assert_eq!(limiter.peek("key", 10, first_refused), deny(1026));
    assert_eq!(limiter.peek("key", 10, first_refused + 1026), allow(0));
}

#[test]
fn the_largest_quota_and_time_do_not_overflow() {
    let limiter = RateLimiter::<64, MAX_LIMIT, { 1 << 43 }>::new();
    assert_eq!(limiter.check(0, MAX_LIMIT + 1, 0), Decision::TooCostly);
    assert_eq!(limiter.check(0, u32::MAX, 0), Decision::TooCostly);
    // The first tick of the last window but one, and the last tick of all.
    for now in [0u64.wrapping_sub(2 << 43), u64::MAX] {
        // Keys that share a cell saturate it, and none may get a second helping from that.
        let allowed = |key: &u32| limiter.check(key, MAX_LIMIT - 1, now).is_allowed();
        assert!((0..500).filter(allowed).count() >= 64);
        assert_eq!((0..500).find(allowed), None);
    }
    limiter.clear();
    assert_eq!(limiter.check(0, MAX_LIMIT, 0), allow(0));
    assert_eq!(limiter.check(0, MAX_LIMIT, 0), deny(1 << 44));
}

#[test]
fn bad_sizes_and_quotas_are_refused_and_borrowed_cells_are_cleared() {
    for bad in [
        Quota::new(0, 1),
        Quota::new(MAX_LIMIT + 1, 1),
        Quota::new(1, 0),
        Quota::new(1, (1 << 43) + 1),
    ] {
        assert!(matches!(
            HeapRateLimiter::new(64, bad),
            Err(Error::OutOfRange(_))
        ));
    }
    let mut cells = [const { AtomicCell::new() }; 257];
    for len in [0, 252, 257] {
        let refused = BorrowedRateLimiter::new(&mut cells[..len], Quota::new(1, 1));
        assert!(matches!(refused, Err(Error::InvalidSize(_))));
    }
    for _ in 0..2 {
        let limiter = BorrowedRateLimiter::new(&mut cells[..256], Quota::new(1, 1)).unwrap();
        assert_eq!(
            [0, 0].map(|now| limiter.check(7, 1, now)),
            [allow(0), deny(2)]
        );
    }
}

mod accuracy {
    use super::*;

    fn after_a_million_one_off_keys(width: usize) -> HeapRateLimiter {
        let limiter = HeapRateLimiter::new(width, Quota::new(100, 1000)).unwrap();
        for key in 0..1_000_000u64 {
            let decision = limiter.check(key, 1, key / 1000);
            assert!(!matches!(decision, Decision::Deny { .. }), "key {key}");
        }
        limiter
    }

    #[test]
    fn new_keys_pass_after_a_flood_that_the_limiter_was_sized_for() {
        let limiter = after_a_million_one_off_keys(size::rate_limiter_width(1_000_000, 100));
        assert!((0..10_000).all(|key| limiter.peek(("new", key), 80, 999).is_allowed()));
        assert!((5..=10).contains(&limiter.noise_floor(999)));
        // A key that really is over its limit is still blamed.
        assert!(limiter.check("greedy", 80, 999).is_allowed());
        assert!(matches!(
            limiter.check("greedy", 30, 999),
            Decision::Deny { .. }
        ));
    }

    #[test]
    fn a_flood_that_is_too_large_is_reported_and_then_fades() {
        let limiter = after_a_million_one_off_keys(1024);
        let overloaded = |key| {
            matches!(
                limiter.peek(("new", key), 1, 999),
                Decision::Overloaded { .. }
            )
        };
        assert!((0..1000).all(overloaded));
        assert!(limiter.noise_floor(999) >= 100);
        assert_eq!(limiter.noise_floor(2000), 0);
    }

    /// The worst spread for the sizing rule: every key spends just over half its limit.
    #[test]
    fn the_sizing_rule_holds_on_its_worst_traffic() {
        let (seeds, strangers, mut crowded) = (40, 10_000, 0);
        for seed in 0..seeds {
            let width = size::rate_limiter_width(51 * 500, 100);
            let limiter =
                HeapRateLimiter::with_scheme(width, Quota::new(100, 10), Seeded::new(seed))
                    .unwrap();
            (0..500).for_each(|key| _ = limiter.check(key, 51, 0));
            crowded += (1000..1000 + strangers)
                .filter(|key| !limiter.peek(key, 50, 0).is_allowed())
                .count();
        }
        let expected_at_most = (seeds * strangers / 4096) as usize;
        assert!(
            (expected_at_most / 3..=expected_at_most).contains(&crowded),
            "{crowded}"
        );
    }

    #[test]
    fn about_one_new_key_in_a_hundred_reads_above_the_noise_floor() {
        let (mut above, mut at_or_above) = (0, 0);
        for seed in 0..40 {
            let limiter =
                HeapRateLimiter::with_scheme(256, Quota::new(100_000, 10), Seeded::new(seed))
                    .unwrap();
            let mut rng = Rng(seed);
            (0..2000).for_each(|key| _ = limiter.check(key, rng.below(1000) as u32, 0));
            let floor = limiter.noise_floor(0);
            for key in 5000..7500 {
                above += u32::from(!limiter.peek(key, 100_000 - floor, 0).is_allowed());
                at_or_above += u32::from(!limiter.peek(key, 100_001 - floor, 0).is_allowed());
            }
        }
        assert!(
            above < 1250 && at_or_above > 750,
            "{above}, {at_or_above} of 100,000"
        );
    }

    #[test]
    fn few_new_keys_are_blamed_at_any_level_of_crowding() {
        let limiter = HeapRateLimiter::new(4096, Quota::new(10, 10)).unwrap();
        let mut worst = 0;
        for step in 0..40 {
            (step * 100..(step + 1) * 100).for_each(|key| _ = limiter.check(key, 10, 0));
            let blamed = |key: &u32| matches!(limiter.peek(key, 1, 0), Decision::Deny { .. });
            worst = worst.max((100_000..120_000).filter(blamed).count());
        }
        assert!((1..=200).contains(&worst), "{worst} of 20,000");
    }
}
