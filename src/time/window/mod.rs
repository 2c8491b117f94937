//! Rolling windows: any mergeable sketch, over the recent past.

mod clock;
mod codec;
mod construct;
mod ring;
pub(crate) mod size;
mod state;
mod timeline;
mod view;

pub use crate::base::pane::{ConstPane, Pane};
#[cfg(feature = "alloc")]
pub use clock::HeapTicks;
pub use clock::{ConstTicks, PaneTicks, Span, Tick};
#[cfg(feature = "alloc")]
pub use construct::HeapWindow;
pub use construct::{BorrowedWindow, Window};
pub use ring::WindowIn;
pub use view::View;
