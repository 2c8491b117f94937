//! The shared sketches, held to their plain forms and to exact answers, on real threads.

#![cfg(feature = "alloc")]

#[path = "../common/mod.rs"]
mod common;

mod bitmap;
mod bloom;
mod clearing;
mod count_min;
mod exa_log_log;
mod histogram;
mod hll;
mod rate_limiter;
mod recent;
mod stress;

use std::sync::Barrier;
use std::thread;

/// Runs `job` on this many threads, which start together, and returns what each gave.
fn race<T: Send>(threads: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, job) = (&Barrier::new(threads), &job);
    thread::scope(|scope| {
        let run = |number| {
            scope.spawn(move || {
                start.wait();
                job(number)
            })
        };
        let handles: Vec<_> = (0..threads).map(run).collect();
        handles.into_iter().map(|h| h.join().unwrap()).collect()
    })
}
