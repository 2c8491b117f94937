//! The atomic forms, from one thread. Their bytes are those of a snapshot.

use sketchlet::{
    AtomicBitmap, AtomicBlockBloomFilter, AtomicBloomFilter, AtomicCountMin, AtomicExaLogLog,
    AtomicHistogram, AtomicHyperLogLog, Result,
};

use crate::stream::Stream;
use crate::{Case, Log};

pub const CASES: &[Case] = &[
    ("atomic.hll", hll),
    ("atomic.exa_log_log", exa_log_log),
    ("atomic.count_min", count_min),
    ("atomic.bloom", bloom),
    ("atomic.block_bloom", block_bloom),
    ("atomic.bitmap", bitmap),
    ("atomic.histogram", histogram),
];

/// Each case feeds a sketch, merges its own snapshot into it, drains it, and reports the result.
macro_rules! cases {
    ($($name:ident: $type:ty, |$shared:ident, $stream:ident| $step:expr;)*) => {$(
        fn $name(log: &mut Log<'_>) -> Result<()> {
            #[allow(unused_mut, reason = "only some families are drained through `&mut`")]
            let (mut $shared, mut $stream) = (<$type>::new(), Stream::new());
            log.answers((0..100).map(|_| $step));
            let mut plain = $shared.snapshot();
            $shared.merge(&plain)?;
            plain.clear();
            $shared.drain_into(&mut plain)?;
            assert!($shared.is_empty() && !plain.is_empty());
            log.bytes(|buffer| plain.encode(buffer)).map(drop)
        }
    )*};
}

cases! {
    hll: AtomicHyperLogLog<256>, |shared, stream| {
        shared.insert_all(&stream.batch());
        shared.estimate()
    };
    exa_log_log: AtomicExaLogLog<64>, |shared, stream| {
        shared.insert(stream.wide());
        shared.estimate()
    };
    count_min: AtomicCountMin<50, 4>, |shared, stream| {
        shared.add_all(&stream.batch(), 3);
        shared.add(stream.skewed(), stream.skewed() >> 4)
    };
    bloom: AtomicBloomFilter<120, 7>, |shared, stream| shared.insert(stream.skewed());
    block_bloom: AtomicBlockBloomFilter<5>, |shared, stream| shared.insert(stream.skewed());
    bitmap: AtomicBitmap<37>, |shared, stream| {
        shared.set(stream.wide() % shared.capacity(), true) == Ok(true)
    };
    histogram: AtomicHistogram<300, 3>, |shared, stream| {
        shared.record(stream.skewed().into());
        shared.rank(1000)
    };
}
