//! The thread that owns the history. As nobody else touches it, it needs no lock.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use tokio::sync::oneshot;

use crate::sketches::{History, Live};
use crate::{clock, metrics};

/// A request counts at the time when it is collected, so at most about this late.
const PERIOD: Duration = Duration::from_secs(1);

/// Where to send a page of metrics.
pub type Scrape = oneshot::Sender<sketchlet::Result<String>>;

/// Collects each period and for each scrape, until nobody is left to ask, and then a last time.
pub fn run(live: &Live, history: &mut History, scrapes: Receiver<Scrape>) {
    loop {
        let (asked, now) = (scrapes.recv_timeout(PERIOD), clock::now());
        if let Err(error) = history.collect(live, now) {
            eprintln!("some requests wait for the next collection: {error}");
        }
        match asked {
            // The client may have gone.
            Ok(scrape) => _ = scrape.send(metrics::render(live, history, now)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
