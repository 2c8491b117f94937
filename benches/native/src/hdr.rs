//! Recording log-normal latencies at 1% error, beside HdrHistogram_c.

use sketchlet::{HeapHistogram, Histogram, size};

use crate::data::{log_normal, near};
use crate::harness::{OURS, Options};
use crate::peer::{Handle, Peer};

const VALUES: usize = 25_000;
const MINUTE_IN_MICROS: u64 = 60_000_000;
const ERROR: f64 = 0.01;
const PRECISION: usize = size::histogram_precision(ERROR);

type Ours = Histogram<{ size::histogram_buckets(MINUTE_IN_MICROS, PRECISION) }, PRECISION>;

pub fn run(options: &Options) {
    let values: Vec<u64> = log_normal(VALUES, 1).iter().map(|value| (value * 1e4).ceil() as u64).collect();
    let median = *values.clone().select_nth_unstable(VALUES / 2).1 as f64;
    let right = |count: u64, answer: u64| count == VALUES as u64 && near(answer as f64, median, 1.05 * ERROR);
    let ours_is_right = |h: &mut Box<Ours>, ()| right(h.count(), h.quantile(0.5).unwrap());

    let peer = &Peer::load("HdrHistogram_c")[0];
    // SAFETY: these are the types in hdr.c, where no integer is negative, and `values` goes with its length.
    let (make, work, check) = unsafe {
        let create: unsafe extern "C" fn(u64) -> Option<Handle> = peer.function("create");
        let record: unsafe extern "C" fn(Handle, *const u64, usize) = peer.function("record");
        let count: unsafe extern "C" fn(Handle) -> u64 = peer.function("count");
        let quantile: unsafe extern "C" fn(Handle, f64) -> u64 = peer.function("quantile");
        let values = &values;
        (
            move || peer.own(create(MINUTE_IN_MICROS)),
            move |handle| record(handle, values.as_ptr(), values.len()),
            move |handle| right(count(handle), quantile(handle, 0.5)),
        )
    };
    options
        .row("hdr.record", VALUES)
        .enter(OURS, Box::<Ours>::default, |h| values.iter().for_each(|&v| h.record(v)), ours_is_right)
        .enter(
            "heap form with 64-bit counters, as the peer has",
            || HeapHistogram::<u64>::with_range(MINUTE_IN_MICROS, ERROR).unwrap(),
            |h| values.iter().for_each(|&v| h.record(v)),
            |h, ()| right(h.count(), h.quantile(0.5).unwrap()),
        )
        .for_scale()
        .enter(&peer.name, make, |h| work(h.handle), |h, ()| check(h.handle))
        .run();
}
