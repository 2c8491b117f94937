//! ExaLogLog: how many distinct keys, in the fewest bytes?

pub(crate) mod codec;
pub(crate) mod construct;
pub(crate) mod estimate;
pub(crate) mod register;
pub(crate) mod size;
pub(crate) mod sketch;

pub use construct::*;
pub use sketch::ExaLogLogIn;
