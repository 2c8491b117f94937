//! One thread holds shards, updates them and drains them in any order, against exact counts. The
//! counters are narrow, so that drains are refused halfway through a merge.

#![no_main]

use libfuzzer_sys::fuzz_target;
use sketchlet::window::Pane;
use sketchlet::{Error, HeapSharded, Result, TopK};
use sketchlet_fuzz::Choices;

const KEYS: usize = 24;

/// A Top-K, and the exact weights that it should stand for.
#[derive(Clone, Default)]
struct Weights {
    exact: [u64; KEYS],
    top: TopK<u8, 1, u16>,
}

impl Pane for Weights {
    fn clear(&mut self) {
        *self = Self::default();
    }

    fn merge(&mut self, other: &Self) -> Result<()> {
        for (ours, theirs) in self.exact.iter_mut().zip(other.exact) {
            *ours += theirs;
        }
        self.top.merge(&other.top)
    }
}

/// Checks what was drained, and strikes it off `owed`.
fn settle(drained: &mut Weights, owed: &mut [u64; KEYS]) {
    for (key, weight) in drained.exact.into_iter().enumerate() {
        assert!(drained.top.bounds(key as u8).contains(weight));
        owed[key] = owed[key].checked_sub(weight).expect("counted twice");
    }
    drained.clear();
}

fuzz_target!(|data: &[u8]| {
    let mut choices = Choices::new(data);
    let sharded =
        HeapSharded::with_shards(1 + choices.below(5), || Ok(Weights::default())).unwrap();
    let (mut held, mut owed, mut target) = (Vec::new(), [0; KEYS], Weights::default());
    while !choices.is_spent() {
        match choices.below(8) {
            0 => {
                let shard = sharded.try_shard();
                assert_eq!(shard.is_some(), held.len() < sharded.shards());
                held.extend(shard);
            }
            1 => match sharded.drain_into(&mut target) {
                Ok(()) => assert!(held.is_empty() && target.exact == owed),
                Err(Error::WouldDeadlock) => assert!(!held.is_empty()),
                Err(error) => assert_eq!(error, Error::Overflow),
            },
            2 => match sharded.try_drain_into(&mut target) {
                Ok(is_complete) => assert_eq!(is_complete, held.is_empty()),
                Err(error) => assert_eq!(error, Error::Overflow),
            },
            3 => settle(&mut target, &mut owed),
            _ if held.is_empty() => held.push(sharded.shard()),
            4 => drop(held.swap_remove(choices.below(held.len()))),
            _ => {
                let (key, weight) = (choices.below(KEYS), choices.weight::<u16>());
                let index = choices.below(held.len());
                if held[index].top.add(key as u8, weight).is_ok() {
                    held[index].exact[key] += u64::from(weight);
                    owed[key] += u64::from(weight);
                }
            }
        }
    }
    drop(held);
    // An empty target takes at least one shard.
    for _ in 0..sharded.shards() {
        settle(&mut target, &mut owed);
        _ = sharded.drain_into(&mut target);
    }
    settle(&mut target, &mut owed);
    assert_eq!(owed, [0; KEYS], "updates were lost");
});
