//! Sharded sketches. On the Cortex-M0 their flags go through `portable-atomic`.

use sketchlet::{CountMin, HyperLogLog, Sharded};

type Counts = CountMin<300, 4>;

bare::export! {
    sharded insert(shared: &Sharded<Counts, 3>, key: u64) =>
        (shared.shard().add(key, 1), shared.try_shard().map(|mut shard| shard.add(!key, 1)));
    sharded query(counts: &Sharded<Counts, 3>, users: &Sharded<HyperLogLog<1024>, 2>, key: u64) =>
        (counts.estimate(key), users.estimate());
    sharded merge(shared: &Sharded<Counts, 3>, plain: &mut Counts) =>
        (shared.snapshot_into(plain), shared.drain_into(plain), shared.try_drain_into(plain));
}
