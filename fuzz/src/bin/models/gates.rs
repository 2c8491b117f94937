//! The rate limiter and the recent filter. The model's clock does not wrap; theirs does.

use std::collections::BTreeMap;

use sketchlet::hash::Standard;
use sketchlet::{Decision, HeapRateLimiter, HeapRecentFilter, Quota};
use sketchlet_fuzz::Choices;

use crate::Model;

const SPANS: [u64; 4] = [1, 7, 1000, 1 << 43];

fn pass_time(now: &mut u128, choices: &mut Choices) {
    if choices.below(4) == 0 {
        *now += u128::from(choices.number() >> 2);
    }
}

/// No key is allowed more than a token bucket would give it, and a refused one is told when it may.
pub struct Limiter {
    limiter: HeapRateLimiter<Standard>,
    now: u128,
    /// When each budget is full again, in ticks times the limit.
    full_at: BTreeMap<u8, u128>,
}

impl Model for Limiter {
    fn new(shape: usize) -> Self {
        let limit = [1, 10, 1000, (1 << 20) - 2][shape % 4];
        let quota = Quota::new(limit, SPANS[shape / 4 % 4]);
        Self {
            limiter: HeapRateLimiter::with_scheme(64, quota, Standard).unwrap(),
            now: 0,
            full_at: BTreeMap::new(),
        }
    }

    fn update(&mut self, choices: &mut Choices) {
        pass_time(&mut self.now, choices);
        let Quota { limit, window, .. } = self.limiter.quota();
        let (key, cost, now) = (choices.any(), choices.weight(), self.now as u64);
        let foreseen = self.limiter.peek(key, cost, now);
        assert_eq!(self.limiter.check(key, cost, now), foreseen);
        match foreseen {
            Decision::Allow { remaining } => {
                let price = |cost| u128::from(cost) * u128::from(window);
                let start = self.now * u128::from(limit);
                let full_at = self.full_at.entry(key).or_default();
                *full_at = start.max(*full_at) + price(cost);
                // The limiter keeps time to a billionth of a window.
                let rounding = price(limit) >> 29;
                assert!(*full_at + price(remaining) <= start + price(limit) + rounding);
            }
            Decision::Deny { retry_after } | Decision::Overloaded { retry_after } => {
                assert!(retry_after <= window + (window >> 29));
                let retried = self.limiter.peek(key, cost, now.wrapping_add(retry_after));
                assert!(retried.is_allowed());
            }
            _ => assert!(cost > limit),
        }
    }

    fn clear(&mut self) {
        self.limiter.clear();
        self.full_at.clear();
    }

    fn check(&mut self, choices: &mut Choices) {
        let bytes = self.limiter.to_bytes();
        self.limiter = HeapRateLimiter::decode_with_scheme(&bytes, Standard).unwrap();
        self.update(choices);
    }
}

/// No key is missed within its span, however far past its capacity the filter is.
pub struct Recent {
    filter: HeapRecentFilter<Standard>,
    now: u128,
    inserted: BTreeMap<u8, u128>,
}

impl Recent {
    fn must_find(&self, key: u8) -> bool {
        let inserted = self.inserted.get(&key);
        inserted.is_some_and(|at| self.now - at <= self.filter.span().into())
    }
}

impl Model for Recent {
    fn new(shape: usize) -> Self {
        let (keys, rate) = ([1, 20][shape % 2], [0.1, 1e-5][shape / 2 % 2]);
        let span = SPANS[shape / 4 % 4];
        Self {
            filter: HeapRecentFilter::with_capacity_and_scheme(keys, rate, span, Standard).unwrap(),
            now: 0,
            inserted: BTreeMap::new(),
        }
    }

    fn update(&mut self, choices: &mut Choices) {
        pass_time(&mut self.now, choices);
        let (key, now) = (choices.any(), self.now as u64);
        let was_there = self.filter.contains(key, now);
        assert!(was_there || !self.must_find(key));
        match self.filter.try_insert(key, now) {
            Ok(is_new) => assert_eq!(is_new, !was_there),
            Err(_) => assert!(was_there && self.filter.is_overloaded(now)),
        }
        self.inserted.insert(key, self.now);
    }

    fn clear(&mut self) {
        self.filter.clear();
        self.inserted.clear();
    }

    fn check(&mut self, _: &mut Choices) {
        let bytes = self.filter.to_bytes();
        self.filter = HeapRecentFilter::decode_with_scheme(&bytes, Standard).unwrap();
        let is_found = |key| self.filter.contains(key, self.now as u64);
        assert!((0..=u8::MAX).all(|key| is_found(key) || !self.must_find(key)));
    }
}
