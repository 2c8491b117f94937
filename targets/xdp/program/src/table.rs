//! The maps that all CPUs share, and their locking.

use aya_ebpf::bindings;
use aya_ebpf::btf_maps::Array;
use aya_ebpf::helpers::{
    bpf_get_prandom_u32, bpf_ktime_get_coarse_ns, bpf_spin_lock, bpf_spin_unlock,
};
use aya_ebpf::macros::btf_map;
use sketchlet::Digest;
use xdp_tally::{Bucket, Limit, Nanos, Verdict};

/// The kernel finds the lock by the name of its type, in the program's BTF.
#[repr(C)]
struct LockedBucket {
    lock: bindings::bpf_spin_lock,
    bucket: Bucket,
}

/// The loader sizes this map and the next.
#[btf_map]
static BUCKETS: Array<LockedBucket, 1> = Array::new();

/// For each bucket that holds a source, the end of its interval, and otherwise 0. Every frame reads
/// this, so it is kept apart from the counts, which are written far more often.
#[btf_map]
static HELD_UNTIL: Array<Nanos, 1> = Array::new();

/// Where intervals begin.
#[btf_map]
static PHASE: Array<Nanos, 1> = Array::new();

/// Decides on a frame of `len` bytes. With no limit, there is no verdict.
#[inline(always)]
pub fn judge(limit: &Limit, source: Digest, len: u64) -> Option<Verdict> {
    if limit.buckets == 0 {
        return None;
    }
    let index = limit.bucket_of(source);
    let held_until = HELD_UNTIL.get_ptr_mut(index)?;
    // SAFETY: the pointers are to map values, which outlive the program. A bucket and its word of
    // `HELD_UNTIL` are written only under its lock, and only single words are read without it.
    unsafe {
        let until = held_until.read_volatile();
        if until != 0
            && Bucket::holds(&raw const (*BUCKETS.get_ptr(index)?).bucket, source)
            && bpf_ktime_get_coarse_ns() < until
        {
            return Some(Verdict::Drop);
        }
        let Some(bytes) = limit.sample(len, || bpf_get_prandom_u32()) else {
            return Some(Verdict::Pass);
        };

        let (now, phase) = (bpf_ktime_get_coarse_ns(), *PHASE.get(0)?);
        let locked = BUCKETS.get_ptr_mut(index)?;
        bpf_spin_lock(&raw mut (*locked).lock);
        let bucket = &mut (*locked).bucket;
        if bucket.renew(limit, now, phase) && held_until.read_volatile() != 0 {
            held_until.write_volatile(0);
        }
        let verdict = bucket.charge(limit, source, bytes);
        if verdict == Verdict::Drop {
            held_until.write_volatile(bucket.ends());
        }
        bpf_spin_unlock(&raw mut (*locked).lock);
        Some(verdict)
    }
}
