//! The sketches that tell whether a key has been seen.

use sketchlet::cuckoo::Fingerprint;
use sketchlet::{CuckooFilter, Result, ScalableBloomFilter};

use crate::stream::{BATCH, Stream};
use crate::{Case, Log, kernels};

pub const CASES: &[Case] = &[
    ("bloom", bloom),
    ("block_bloom", block_bloom),
    ("scalable_bloom", scalable_bloom),
    ("cuckoo.u8", cuckoo::<u8>),
    ("cuckoo.u16", cuckoo::<u16>),
];

/// The two layouts of Bloom filter have the same verbs.
macro_rules! bloom_case {
    ($name:ident, $type:ty, $insert:path, $merge:path) => {
        fn $name(log: &mut Log<'_>) -> Result<()> {
            let mut stream = Stream::new();
            let [ours, theirs] = &mut [const { <$type>::new() }; 2];
            log.answers((0..200).map(|_| $insert(ours, u64::from(stream.skewed()))));
            let mut flags = [false; BATCH];
            theirs.insert_all(&stream.batch());
            theirs.insert_each(&stream.batch(), &mut flags)?;
            log.answers(flags);
            $merge(ours, theirs)?;
            round_trip!(log, ours, theirs);
            ours.contains_each(&stream.batch(), &mut flags)?;
            log.answers(flags);
            log.answers((0..200).map(|key| ours.contains(key)));
            log.answers([ours.estimate(), ours.false_positive_rate().to_bits()]);
            Ok(())
        }
    };
}

bloom_case!(
    bloom,
    kernels::Bloom,
    kernels::Bloom::insert,
    kernels::bloom_merge
);
bloom_case!(
    block_bloom,
    kernels::BlockBloom,
    kernels::block_bloom_insert,
    kernels::BlockBloom::merge
);

fn scalable_bloom(log: &mut Log<'_>) -> Result<()> {
    let mut stream = Stream::new();
    let [ours, theirs] = &mut [const { ScalableBloomFilter::<1024, 32, 100>::new() }; 2];
    for _ in 0..200 {
        ours.insert(stream.wide())?;
    }
    assert!(ours.layers().len() > 1);
    round_trip!(log, ours, theirs);
    log.answers((0..100).map(|_| ours.insert(stream.skewed()) == Ok(true)));
    log.answers([ours.estimate(), ours.false_positive_rate().to_bits()]);
    Ok(())
}

fn cuckoo<F: Fingerprint>(log: &mut Log<'_>) -> Result<()> {
    let mut stream = Stream::new();
    let [ours, theirs] = &mut [const { CuckooFilter::<101, F>::new() }; 2];
    let mut flags = [false; BATCH];
    ours.insert_each_if_absent(&stream.batch(), &mut flags)?;
    log.answers(flags);
    theirs.insert_all(&core::array::from_fn::<_, 70, _>(|_| stream.word()))?;
    ours.merge(theirs)?;
    // These overfill it, so fingerprints move, and some keys are refused.
    log.answers((0..250).map(|_| ours.insert(stream.wide()).is_ok()));
    log.answers((0..100).map(|key| ours.remove(key)));
    round_trip!(log, ours, theirs);
    ours.contains_each(&stream.batch(), &mut flags)?;
    log.answers(flags);
    log.answers([ours.len() as u64, ours.false_positive_rate().to_bits()]);
    Ok(())
}
