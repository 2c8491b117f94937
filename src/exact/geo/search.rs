//! Finding the members in an area, by walking only the regions that can hold one.

use core::cmp::Ordering;

use super::node::{Link, Nodes};
use super::tree::MAX_DEPTH;
use super::{Area, Distance, GeoIndexIn, Node, Position};
use crate::hash::NativeScheme;
use crate::keys::stored_key::StoredKey;
use crate::storage::Storage;

/// The members that one walk puts in order.
const PAGE: usize = 16;

const ANY_DISTANCE: Distance = Distance::from_metres(f64::INFINITY);

/// A member that a search found. Neighbours sort nearest first, and then by member.
#[derive(Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Neighbour<'a, K> {
    /// The member.
    pub member: &'a K,
    /// Where it is.
    pub position: Position,
    /// How far it is from the centre of the area.
    pub distance: Distance,
}

impl<K> Clone for Neighbour<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Neighbour<'_, K> {}

impl<K: Eq> Eq for Neighbour<'_, K> {}

impl<K: Ord> Ord for Neighbour<'_, K> {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_distance = self.distance.metres().total_cmp(&other.distance.metres());
        by_distance.then_with(|| self.member.cmp(other.member))
    }
}

impl<K: Ord> PartialOrd for Neighbour<'_, K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: StoredKey, S: Storage<Cell = Node<K>>, H: NativeScheme> GeoIndexIn<S, H> {
    /// The members in `area`, nearest its centre first: `search(area).take(10)` is the nearest ten,
    /// and costs about the same however many more the area holds.
    ///
    /// There is no memory to sort in, so each 16 results take a walk of their own, around the ring
    /// that they lie in, with 2 KiB of state. For thousands of results, collect
    /// [`within`](Self::within) and sort them.
    pub fn search<'a>(&'a self, area: Area) -> impl Iterator<Item = Neighbour<'a, K>>
    where
        K: 'a,
    {
        let mut page = heapless::Vec::<Neighbour<'a, K>, PAGE>::new();
        let (mut last, mut more) = (None, true);
        core::iter::from_fn(move || {
            if page.is_empty() && more {
                self.walk(area, last).fill(&mut page);
                more = page.is_full();
                page.reverse();
            }
            last = Some(page.pop()?);
            last
        })
    }

    /// The members in `area`, in no particular order.
    pub fn within<'a>(&'a self, area: Area) -> impl Iterator<Item = Neighbour<'a, K>>
    where
        K: 'a,
    {
        let mut walk = self.walk(area, None);
        core::iter::from_fn(move || walk.next_within(ANY_DISTANCE))
    }

    fn walk<'a>(&'a self, area: Area, after: Option<Neighbour<'a, K>>) -> Walk<'a, K> {
        let mut pending = heapless::Vec::new();
        let _has_room = pending.push(Subtree {
            root: self.tree.root,
            depth: 0,
            nearest: Distance::from_metres(0.0),
        });
        Walk {
            nodes: self.nodes.cells(),
            area,
            after,
            pending,
        }
    }
}

/// A node and all below it.
#[derive(Clone, Copy)]
struct Subtree {
    root: Link,
    depth: u32,
    /// None of its members is nearer than this.
    nearest: Distance,
}

/// A depth-first walk that takes the nearer half of each region first.
struct Walk<'a, K> {
    nodes: &'a [Node<K>],
    area: Area,
    /// This neighbour and those before it have been reported already.
    after: Option<Neighbour<'a, K>>,
    /// At most one sibling from each level, and the subtree that is next.
    pending: heapless::Vec<Subtree, { MAX_DEPTH as usize + 1 }>,
}

impl<'a, K: Ord> Walk<'a, K> {
    /// Keeps the nearest neighbours in `page`, in order. Once it is full, its last limits the walk.
    fn fill(&mut self, page: &mut heapless::Vec<Neighbour<'a, K>, PAGE>) {
        let mut limit = ANY_DISTANCE;
        while let Some(found) = self.next_within(limit) {
            let rank = page.iter().take_while(|&&kept| kept < found).count();
            let mut carried = found;
            for kept in page.iter_mut().skip(rank) {
                core::mem::swap(kept, &mut carried);
            }
            let _dropped_if_full = page.push(carried);
            limit = page.get(PAGE - 1).map_or(limit, |last| last.distance);
        }
    }

    fn next_within(&mut self, limit: Distance) -> Option<Neighbour<'a, K>> {
        while let Some(subtree) = self.pending.pop() {
            if subtree.nearest > limit {
                continue;
            }
            let node = self.nodes.at(subtree.root)?;
            #[cfg(test)]
            tests::VISITS.set(tests::VISITS.get() + 1);
            self.queue_children(node, subtree.depth + 1);
            let position = node.geohash.position();
            let found = self.area.measure(position).map(|distance| Neighbour {
                member: &node.member,
                position,
                distance,
            });
            if found > self.after && found.is_some_and(|found| found.distance <= limit) {
                return found;
            }
        }
        None
    }

    fn queue_children(&mut self, node: &Node<K>, depth: u32) {
        let mut halves = node.children.map(|child| self.worth_visiting(child, depth));
        if matches!(halves, [Some(first), Some(second)] if first.nearest < second.nearest) {
            halves.reverse();
        }
        for half in halves.into_iter().flatten() {
            let queued = self.pending.push(half);
            debug_assert!(queued.is_ok());
        }
    }

    fn worth_visiting(&self, root: Link, depth: u32) -> Option<Subtree> {
        let region = self.nodes.at(root)?.geohash.region(depth);
        let nearest = self.area.nearest_in(region)?;
        let reported = self.after.is_some_and(|after| {
            nearest < after.distance && self.area.farthest_in(region) < after.distance
        });
        (!reported).then_some(Subtree {
            root,
            depth,
            nearest,
        })
    }
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;
    use std::vec;

    use super::*;
    use crate::base::math::remix;
    use crate::geo::{BorrowedGeoIndex, Geohash, Latitude, Longitude};

    std::thread_local! {
        pub(super) static VISITS: Cell<usize> = const { Cell::new(0) };
    }

    /// Asserts that a search measures few members besides those that it reports.
    fn assert_frugal(what: &str, found: impl Iterator, visits_a_result: usize) {
        VISITS.set(0);
        let (found, visits) = (found.count(), VISITS.get());
        std::println!("{what}: {visits} visits for {found} results");
        assert!(found > 0 && visits <= 200 + visits_a_result * found);
    }

    #[test]
    fn a_search_of_100_000_members_visits_only_those_around_its_results() {
        let mut nodes = vec![Node::<u32>::EMPTY; 100_000];
        let mut index = BorrowedGeoIndex::new(&mut nodes).unwrap();
        for member in 0..100_000u32 {
            let anywhere = Geohash(remix(member.into()) >> 12);
            index.insert(member, anywhere.position()).unwrap();
        }
        let km = Distance::from_km;
        for (east, north) in [(29.0, 41.0), (180.0, 0.0), (0.0, 0.0), (-70.0, -85.0)] {
            let centre = Position::new(Longitude(east), Latitude(north)).unwrap();
            let circle = Area::circle(centre, km(600.0)).unwrap();
            let strip = Area::rectangle(centre, km(200.0), km(3000.0)).unwrap();
            let earth = Area::circle(centre, ANY_DISTANCE).unwrap();
            assert_frugal("circle", index.within(circle), 2);
            assert_frugal("strip", index.within(strip), 2);
            assert_frugal("nearest 10", index.search(earth).take(10), 10);
            assert_frugal("nearest 1,000", index.search(earth).take(1000), 25);
        }
    }
}
