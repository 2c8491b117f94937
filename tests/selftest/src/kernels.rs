//! Calls that take the vector path. Each is a function of its own, so that `.ci/run cross` can
//! find its instructions in the very program whose results it compares.

use sketchlet::block_bloom::BlockBloomFilter;
use sketchlet::{Bitmap, BloomFilter, CountMin, HyperLogLog, Result};

pub type Hll = HyperLogLog<1024>;
pub type Counts = CountMin<96, 4>;
pub type Bloom = BloomFilter<604, 7>;
pub type BlockBloom = BlockBloomFilter<19>;
pub type Bits = Bitmap<515>;

#[inline(never)]
pub fn hll_merge(ours: &mut Hll, theirs: &Hll) -> Result<()> {
    ours.merge(theirs)
}

#[inline(never)]
pub fn hll_estimate(sketch: &Hll) -> u64 {
    sketch.estimate()
}

#[inline(never)]
pub fn count_min_merge(ours: &mut Counts, theirs: &Counts) -> Result<()> {
    ours.merge(theirs)
}

#[inline(never)]
pub fn bloom_merge(ours: &mut Bloom, theirs: &Bloom) -> Result<()> {
    ours.merge(theirs)
}

#[inline(never)]
pub fn block_bloom_insert(filter: &mut BlockBloom, key: u64) -> bool {
    filter.insert(key)
}

#[inline(never)]
pub fn bitmap_xor(ours: &mut Bits, theirs: &Bits) -> Result<()> {
    ours.xor(theirs)
}
