//! What runs on the caller's clock.

use sketchlet::{CountMin, Decision, RateLimiter, Result, Window};

use crate::stream::Stream;
use crate::{Case, Log};

pub const CASES: &[Case] = &[("window", window), ("rate_limiter", rate_limiter)];

fn window(log: &mut Log<'_>) -> Result<()> {
    type Pane = CountMin<20, 3>;
    let mut stream = Stream::new();
    let [ours, theirs] = &mut [const { Window::<Pane, 5, 70, u32>::new() }; 2];
    // The clock wraps within the last window, and each event is a little late.
    let mut now = u32::MAX - 800;
    for _ in 0..1000 {
        now = now.wrapping_add(1);
        if now.is_multiple_of(64) {
            // A stray changes no answer.
            ours.advance(now.wrapping_add(1 << 30));
        }
        let tick = now.wrapping_sub(stream.word() % 100);
        ours.at(tick)?.add(stream.skewed(), 1);
    }
    theirs.decode_from(log.bytes(|buffer| ours.encode(buffer))?, &mut Pane::new())?;
    assert!(ours == theirs);
    let view = ours.view(now + 80);
    let merged = view.merged()?;
    log.bytes(|buffer| merged.encode(buffer))?;
    log.answers([
        view.span().first,
        view.estimate(0),
        view.last(100).estimate(1),
    ]);
    Ok(())
}

/// It has no encoding, so its decisions stand for its state.
fn rate_limiter(log: &mut Log<'_>) -> Result<()> {
    let mut stream = Stream::new();
    let limiter = RateLimiter::<64, 10, 100>::new();
    let start = u64::from(u32::MAX) - 150;
    log.answers((start..start + 300).map(|now| {
        match limiter.check(stream.skewed() >> 27, stream.word() % 3, now) {
            Decision::Allow { remaining } => remaining.into(),
            Decision::Deny { retry_after } => !retry_after,
            _ => 1 << 32,
        }
    }));
    log.answers([limiter.noise_floor(start + 300)]);
    Ok(())
}
