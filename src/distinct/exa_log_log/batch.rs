//! Inserting many keys at once.

use super::ExaLogLogIn;
use super::register::ceiling;
use super::sketch::record;
use crate::base::simd::{self, BLOCK};
use crate::hash::{NativeScheme, Scheme, digest_block};
use crate::keys::key::Key;
use crate::storage::StorageMut;

impl<S: StorageMut<Cell = u32>, H: NativeScheme> ExaLogLogIn<S, H> {
    /// Inserts each of `keys`, in vectors where the CPU has them. The state is the same as after
    /// inserting them one by one.
    #[inline]
    pub fn insert_all<K: Key<H>>(&mut self, keys: &[K]) {
        let registers = self.registers.cells_mut();
        let len = registers.len();
        sift(registers, len, keys, self.scheme, shared_ceiling, record);
    }
}

/// No digest above this changes any of `registers`.
#[inline(always)]
pub(crate) fn shared_ceiling(registers: &[u32]) -> u64 {
    ceiling(registers.iter().fold(u32::MAX, |least, &r| least.min(r)))
}

/// Hands `record` the digests of `keys` in order, less most of those above `ceiling`, which scans
/// this many `registers`. In a warm sketch that drops nearly every key before it touches memory.
#[inline(always)]
pub(crate) fn sift<T: ?Sized, H: Scheme, K: Key<H>>(
    sketch: &mut T,
    registers: usize,
    keys: &[K],
    scheme: H,
    ceiling: impl Fn(&T) -> u64,
    record: impl Fn(&mut T, u64),
) {
    /// A scan of this many registers costs about as much as inserting one key.
    const REGISTERS_A_KEY: usize = 8;

    let (blocks, rest) = simd::split_blocks(keys);
    simd::dispatch_for(
        blocks,
        #[inline(always)]
        |isa| {
            // The ceiling halves once for each doubling of the count, so a stale one loses little.
            for run in blocks.chunks(registers / 4 + 16) {
                let repays_scan = run.len() * BLOCK >= registers / REGISTERS_A_KEY;
                let ceiling = if repays_scan {
                    ceiling(sketch)
                } else {
                    u64::MAX
                };
                for keys in run {
                    let digests = digest_block(keys, &scheme);
                    let mut left = isa.at_most(&digests, ceiling);
                    while left != 0 {
                        record(sketch, digests[left.trailing_zeros() as usize % BLOCK]);
                        left &= left - 1;
                    }
                }
            }
        },
    );
    for key in rest {
        record(sketch, key.digest(&scheme).bits());
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use crate::ExaLogLog;
    use crate::base::simd::testing::assert_backends_agree;

    #[test]
    fn every_backend_inserts_and_folds_as_single_inserts_do() {
        let keys: Vec<u64> = (0..300_007).collect();
        for keys in [0, 65, 5000, keys.len()].map(|len| &keys[..len]) {
            let mut single = ExaLogLog::<32>::new();
            single.extend(keys);
            let folded = assert_backends_agree(|| {
                let (mut fine, mut folded) = (ExaLogLog::<64>::new(), ExaLogLog::<32>::new());
                fine.insert_all(keys);
                folded.merge_folded(&fine).unwrap();
                folded
            });
            assert_eq!(folded, single);
        }
    }
}
