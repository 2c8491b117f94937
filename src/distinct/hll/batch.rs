//! Inserting many keys at once.

use super::sketch::raise;
use super::{HyperLogLogIn, RegisterScheme};
use crate::base::simd::{self, BLOCK, Isa};
use crate::hash::{digest_block, split_words};
use crate::keys::key::Key;
use crate::storage::StorageMut;

/// Finding the smallest register costs about as much as inserting one key for each of this many.
const REGISTERS_A_KEY: usize = 32;

impl<S: StorageMut<Cell = u8>, H: RegisterScheme> HyperLogLogIn<S, H> {
    /// Inserts each of `keys`, in vectors where the CPU has them. The state is the same as after
    /// inserting them one by one.
    #[inline]
    pub fn insert_all<K: Key<H>>(&mut self, keys: &[K]) {
        let (blocks, rest) = split_words(keys);
        let (registers, scheme) = (self.registers.cells_mut(), self.scheme);
        simd::dispatch_for(
            blocks,
            #[inline(always)]
            |isa| insert_blocks(isa, registers, blocks, scheme),
        );
        rest.iter().for_each(|key| self.insert(key));
    }
}

/// A digest that cannot beat the smallest register cannot beat its own. In a warm sketch that
/// drops nearly every key before it touches memory.
#[inline(always)]
fn insert_blocks<H: RegisterScheme, K: Key<H>>(
    isa: Isa,
    registers: &mut [u8],
    blocks: &[[K; BLOCK]],
    scheme: H,
) {
    // The floor rises once for each doubling of the count, so a stale one loses little.
    let blocks_a_refresh = (registers.len() / 16).max(16);
    for run in blocks.chunks(blocks_a_refresh) {
        let repays_scan = run.len() * BLOCK >= registers.len() / REGISTERS_A_KEY;
        let floor = if repays_scan {
            isa.smallest(registers)
        } else {
            0
        };
        let ceiling = H::ceiling(floor);
        for keys in run {
            let digests = digest_block(keys, &scheme);
            if ceiling == u64::MAX {
                for digest in digests {
                    raise::<H>(registers, digest);
                }
                continue;
            }
            let mut contenders = isa.at_most(&digests, ceiling);
            while contenders != 0 {
                let position = contenders.trailing_zeros() as usize % BLOCK;
                raise::<H>(registers, digests[position]);
                contenders &= contenders - 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use crate::base::simd::testing::assert_backends_agree;
    use crate::hll::HyperLogLog;

    #[test]
    fn every_backend_gives_the_state_and_estimate_of_single_inserts() {
        for len in [0, 63, 64, 1000, 100_003] {
            let keys: Vec<u64> = (0..len).collect();
            let (batched, _) = assert_backends_agree(|| {
                let mut sketch = HyperLogLog::<256>::new();
                sketch.insert_all(&keys);
                let mut folded = HyperLogLog::<64>::new();
                folded.merge_folded(&sketch).unwrap();
                let estimates = (sketch.estimate(), folded.estimate());
                (sketch, (folded, estimates))
            });
            let mut single = HyperLogLog::<256>::new();
            keys.iter().for_each(|key| single.insert(key));
            assert_eq!(single, keys.iter().collect());
            assert_eq!(batched, single);
        }
    }
}
