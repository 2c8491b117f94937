//! Puts every sketch family through a fixed stream, and reports its encoded bytes and its answers.
//!
//! Nothing here says what the bytes should be. Each target's report is compared with the host's.
#![no_std]

#[macro_use]
mod log;
mod atomics;
mod counts;
mod filters;
mod foreign;
mod kernels;
mod sharded;
mod stream;
mod timed;
mod values;

use log::Log;
pub use log::Record;

/// How much memory a target can spare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// 16 KiB in all, which leaves out Redis's HyperLogLog: it has no smaller size.
    Small,
    /// A stack of 64 KiB.
    Large,
}

type Case = (&'static str, fn(&mut Log<'_>) -> sketchlet::Result<()>);

/// Hands each record to `report`.
///
/// # Panics
/// If a sketch refuses an operation, or does not come back from its own bytes.
pub fn run(memory: Memory, report: &mut dyn FnMut(Record<'_>)) {
    let large = match memory {
        Memory::Small => &[],
        Memory::Large => foreign::LARGE_CASES,
    };
    let groups = [
        counts::CASES,
        filters::CASES,
        values::CASES,
        atomics::CASES,
        sharded::CASES,
        timed::CASES,
        foreign::CASES,
        large,
    ];
    let mut log = Log::new(report);
    for &(name, case) in groups.into_iter().flatten() {
        log.case = name;
        if let Err(error) = case(&mut log) {
            panic!("{name}: {error}");
        }
    }
}
