//! Recent filter: was this key seen in the last so many ticks?

mod codec;
mod construct;
mod filter;
mod layout;
#[cfg(all(test, feature = "dev"))]
mod loom_models;
mod shard;
pub(crate) mod size;

pub use crate::time::gate::secret::OwnSecret;
#[cfg(feature = "alloc")]
pub use construct::HeapRecentFilter;
pub use construct::{BorrowedRecentFilter, RecentFilter};
pub use filter::RecentFilterIn;
