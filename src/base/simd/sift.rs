//! Picks out the few digests of a block that are small enough to matter.

use super::{BLOCK, Isa};

impl Isa {
    /// A mask with bit `i` set where `digests[i] <= ceiling`.
    #[inline(always)]
    pub(crate) fn at_most(self, digests: &[u64; BLOCK], ceiling: u64) -> u64 {
        on_backend!(self, at_most(digests, ceiling))
    }
}

mod scalar {
    #[inline(always)]
    pub(super) fn at_most(digests: &[u64; super::BLOCK], ceiling: u64) -> u64 {
        let last_first = digests.iter().rev();
        last_first.fold(0, |mask, &digest| mask << 1 | u64::from(digest <= ceiling))
    }
}

if_portable! {
    // SSE2 has no 64-bit comparison, and two lanes do not repay gathering the mask.
    use scalar as portable;
}

if_x86! {
    mod avx2 {
        use core::arch::x86_64::*;

        use bytemuck::must_cast;

        #[inline]
        #[target_feature(enable = "avx2")]
        pub(super) fn at_most(digests: &[u64; super::BLOCK], ceiling: u64) -> u64 {
            // The comparison is signed, so both sides have their top bit flipped.
            let flip = _mm256_set1_epi64x(i64::MIN);
            let ceiling = _mm256_set1_epi64x(ceiling as i64 ^ i64::MIN);
            let mut above = 0;
            for (group, &lanes) in digests.as_chunks::<4>().0.iter().enumerate() {
                let greater = _mm256_cmpgt_epi64(_mm256_xor_si256(must_cast(lanes), flip), ceiling);
                above |= (_mm256_movemask_pd(_mm256_castsi256_pd(greater)) as u64) << (4 * group);
            }
            !above
        }
    }

    mod avx512 {
        use core::arch::x86_64::*;

        use bytemuck::must_cast;

        #[inline]
        #[target_feature(enable = "avx512f")]
        pub(super) fn at_most(digests: &[u64; super::BLOCK], ceiling: u64) -> u64 {
            let ceiling = _mm512_set1_epi64(ceiling as i64);
            let mut mask = 0;
            for (group, &lanes) in digests.as_chunks::<8>().0.iter().enumerate() {
                mask |= u64::from(_mm512_cmple_epu64_mask(must_cast(lanes), ceiling)) << (8 * group);
            }
            mask
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::base::math::remix;
    use crate::base::simd::{dispatch, testing::assert_backends_agree};

    #[test]
    fn every_backend_marks_exactly_the_small_digests() {
        let digests = core::array::from_fn(|index| remix(index as u64));
        for ceiling in digests.into_iter().chain([0, u64::MAX, 1 << 63]) {
            let mask = assert_backends_agree(|| dispatch(|isa| isa.at_most(&digests, ceiling)));
            for (index, &digest) in digests.iter().enumerate() {
                assert_eq!(mask >> index & 1 == 1, digest <= ceiling);
            }
        }
    }
}
