//! Geo index: where is this member, and which are near this place?

mod area;
mod codec;
mod construct;
mod distance;
mod geohash;
mod members;
mod node;
mod position;
mod search;
pub(crate) mod size;
mod sketch;
mod tree;

pub use area::Area;
pub use construct::*;
pub use distance::Distance;
pub use geohash::Geohash;
pub use node::Node;
pub use position::{Latitude, Longitude, Position};
pub use search::Neighbour;
pub use sketch::GeoIndexIn;
