//! Sharded sketches, from one thread that holds two shards. No answer depends on which they are.

use sketchlet::{CountMin, HyperLogLog, Result, Sharded};

use crate::stream::Stream;
use crate::{Case, Log};

pub const CASES: &[Case] = &[("sharded.hll", hll), ("sharded.count_min", count_min)];

/// Each case feeds two shards, asks them together, drains them, and reports the result.
macro_rules! cases {
    ($($name:ident: $type:ty, |$shard:ident, $key:ident| $feed:expr, |$all:ident| $ask:expr;)*) => {$(
        fn $name(log: &mut Log<'_>) -> Result<()> {
            let ($all, mut stream) = (Sharded::<$type, 3>::new(), Stream::new());
            for mut $shard in [$all.shard(), $all.shard()] {
                for $key in (0..200).map(|_| stream.skewed()) {
                    $feed;
                }
            }
            log.answers([$ask?]);
            let mut plain = <$type>::new();
            $all.drain_into(&mut plain)?;
            assert!($all.snapshot()?.is_empty() && !plain.is_empty());
            log.bytes(|buffer| plain.encode(buffer)).map(drop)
        }
    )*};
}

cases! {
    hll: HyperLogLog<256>, |shard, key| shard.insert(key), |all| all.estimate();
    count_min: CountMin<25, 4>, |shard, key| shard.add(key, 3), |all| all.estimate(1u32);
}
