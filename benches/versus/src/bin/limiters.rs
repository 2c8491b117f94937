//! Three rate limiters' memory and false refusals, on simulated time. It is a program of its own, so
//! that counting allocations slows no timed row.

#[path = "../governed.rs"]
mod governed;

use std::hash::RandomState;

use governed::{Governor, NANOS_A_SECOND};
use pingora_limits::estimator::Estimator;
use sketchlet::{HeapRateLimiter, Quota, size};

const LIMIT: u32 = 100;
const SECONDS: u64 = 3;
const MILLIS_A_SECOND: u64 = 1000;

/// Keys that each send `each` requests a second, evenly.
#[derive(Clone, Copy)]
struct Group {
    keys: u64,
    each: u64,
    /// Whether they are other keys in each second.
    are_one_off: bool,
}

const HONEST: Group = Group { keys: 200, each: 80, are_one_off: false };

/// Prints the most memory that a limiter took, and how many honest requests it refused.
fn run<F: FnMut(u64, u64) -> bool>(name: &str, others: Group, make: impl FnOnce() -> F) {
    let mut refused = 0;
    let memory = allocation_counter::measure(|| {
        let mut allows = make();
        for millis in 0..SECONDS * MILLIS_A_SECOND {
            for (number, group) in (0..).zip([others, HONEST]) {
                let sent_by = |millis: u64| millis * group.keys * group.each / MILLIS_A_SECOND;
                for turn in sent_by(millis)..sent_by(millis + 1) {
                    let key = if group.are_one_off { turn } else { turn % group.keys };
                    let is_allowed = allows(key << 1 | number, millis * (NANOS_A_SECOND / MILLIS_A_SECOND));
                    refused += number * u64::from(!is_allowed);
                }
            }
        }
    });
    let (bytes, requests) = (memory.bytes_max, SECONDS * HONEST.keys * HONEST.each);
    println!("{} x {}\t{name}\t{bytes}\t{refused} of {requests}", others.keys, others.each);
}

fn main() {
    println!("# other keys x requests a second\tlimiter\tpeak bytes\thonest requests refused");
    let million_keys = 32 * size::rate_limiter_width(1_016_000, LIMIT);
    for (bytes, keys, each, are_one_off) in [
        (64 << 10, 38_000, 1, true),
        (64 << 10, 380, 500, false),
        (128 << 10, 500_000, 1, true),
        (million_keys, 1_000_000, 1, false),
    ] {
        let others = Group { keys, each, are_one_off };
        run("sketchlet", others, || {
            let limiter = HeapRateLimiter::new(bytes / 32, Quota::new(LIMIT, NANOS_A_SECOND)).unwrap();
            move |key, nanos| limiter.check(key, 1, nanos).is_allowed()
        });
        run("governor", others, || {
            let limiter = Governor::per_second(LIMIT, RandomState::new());
            move |key, nanos| limiter.allows(key, nanos)
        });
        // Its `Rate` reads the clock itself. This is that type's rule: two tables, a second in each.
        run("pingora-limits", others, || {
            let (tables, mut second) = ([(); 2].map(|()| Estimator::new(4, bytes / 64)), 0);
            move |key, nanos| {
                let table = &tables[(nanos / NANOS_A_SECOND % 2) as usize];
                if std::mem::replace(&mut second, nanos / NANOS_A_SECOND) != second {
                    table.reset();
                }
                table.incr(key, 1) <= LIMIT as isize
            }
        });
    }
}
