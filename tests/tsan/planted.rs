//! Has a data race, and so must be stopped. It shows that the check can fail.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;

fn main() {
    let (count, written) = (AtomicU64::new(0), AtomicBool::new(false));
    // Unsound on purpose: two threads write one place with no synchronisation.
    let write = || unsafe { count.as_ptr().write_volatile(1) };
    thread::scope(|scope| {
        // Dropping the handle of a finished thread would synchronise with it.
        let _handle = scope.spawn(|| {
            write();
            written.store(true, Relaxed);
        });
        // This keeps the writes apart in time, as the sanitizer needs, and orders nothing.
        while !written.load(Relaxed) {
            thread::yield_now();
        }
        write();
    });
}
