//! The program's time a frame, by the kernel's own clock, beside a program that does nothing.

use std::net::IpAddr;

use anyhow::Result;
use fastrand::Rng;
use xdp_loader::{LIMIT_SOURCES, Limiter, PASS_ALL};
use xdp_tally::Limit;

use crate::replay::run;
use crate::seeded;
use crate::traffic::{Frame, SMALL_FRAME_LEN, v4_source, v6_source};

const ROUNDS: usize = 7;
const REPEATS: u32 = 500_000;
const MIXED_FRAMES: usize = 20_000;
/// The frames of this limit are sampled.
const LARGE_LIMIT: u64 = 50_000_000;
/// Every frame that passes under this limit takes a lock.
const SMALL_LIMIT: u64 = 20_000;

pub fn print() -> Result<()> {
    println!("nanoseconds a frame, median of {ROUNDS} rounds:");
    println!("  {:<40}{:>8}{:>8}{:>8}", "", "empty", "ours", "added");
    let mut rng = Rng::with_seed(1);
    for (version, source) in [
        ("IPv4", v4_source as fn(u16) -> IpAddr),
        ("IPv6", v6_source),
    ] {
        let frame = |number| Frame::new(source(number), &[], SMALL_FRAME_LEN);
        let one = [frame(1)];
        // At 64 bytes a frame, all the rounds together stay below this limit.
        row(
            &format!("{version}, one source"),
            1_000_000_000,
            &one,
            REPEATS,
        )?;
        row(&format!("{version}, one source, dropped"), 0, &one, REPEATS)?;
        // The kernel repeats only one frame, so here each has a call and two clock readings to
        // itself. Both programs pay for those.
        let mixed = Vec::from_iter((0..MIXED_FRAMES).map(|_| frame(rng.u16(..))));
        row(
            &format!("{version}, random sources"),
            LARGE_LIMIT,
            &mixed,
            1,
        )?;
        row(
            &format!("{version}, random sources, small limit"),
            SMALL_LIMIT,
            &mixed,
            1,
        )?;
    }
    Ok(())
}

fn row(name: &str, byte_limit: u64, frames: &[Frame], repeat: u32) -> Result<()> {
    let mut limiter = Limiter::with_settings(seeded(Limit::new(byte_limit, 1)))?;
    let mut means = [[0.0; ROUNDS]; 2];
    for round in 0..ROUNDS {
        for (program, means) in [PASS_ALL, LIMIT_SOURCES].into_iter().zip(&mut means) {
            let program = limiter.program(program)?;
            for frame in frames {
                let (_, time) = run(program, frame, repeat)?;
                means[round] += time.as_nanos() as f64 / frames.len() as f64;
            }
        }
        limiter.take_tallies()?;
    }
    let [empty, ours] = means.map(|mut means| {
        means.sort_by(f64::total_cmp);
        means[ROUNDS / 2]
    });
    println!("  {name:<40}{empty:>8.0}{ours:>8.0}{:>8.0}", ours - empty);
    Ok(())
}
