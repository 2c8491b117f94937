//! The geo index against a map, brute force, Redis's answers and real airports.

mod index;
mod recorded;
mod search;

use sketchlet::geo::{Area, Distance, Latitude, Longitude, Position};

const MAX_LATITUDE: f64 = 85.051_128_78;

fn at(longitude: f64, latitude: f64) -> Position {
    Position::new(Longitude(longitude), Latitude(latitude)).unwrap()
}

fn degrees(position: Position) -> (f64, f64) {
    (position.longitude().0, position.latitude().0)
}

fn circle(centre: Position, metres: f64) -> Area {
    Area::circle(centre, Distance::from_metres(metres)).unwrap()
}
