//! Any mergeable sketch, written from many threads at the speed of a private one.

mod caller;
mod construct;
#[cfg(all(test, feature = "dev"))]
mod loom_models;
mod protocol;
mod queries;
mod shard;
mod sketch;

#[cfg(feature = "alloc")]
pub use construct::HeapSharded;
pub use construct::Sharded;
pub use shard::{Shard, ShardGuard};
pub use sketch::ShardedIn;
