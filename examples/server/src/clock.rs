//! The service's time.

use std::sync::LazyLock;
use std::time::{Duration, Instant, UNIX_EPOCH};

/// Milliseconds since 1970, so that saved state ages while the service is down. The wall clock is
/// read once, so this never steps back.
pub fn now() -> u64 {
    static START: LazyLock<(Duration, Instant)> =
        LazyLock::new(|| (UNIX_EPOCH.elapsed().unwrap_or_default(), Instant::now()));
    (START.0 + START.1.elapsed()).as_millis() as u64
}
