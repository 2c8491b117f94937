//! The rate limiter and the recent filter, which are shared, and so neither cloned nor compared.

use fastrand::Rng;
use sketchlet::hash::Standard;
use sketchlet::{Decode, DecodeNew, HeapRateLimiter, HeapRecentFilter, Quota, Result};

use crate::{Decoder, envelope, streams};

struct Gate<T> {
    new: fn() -> Result<T>,
    /// Takes a key and a tick.
    call: fn(&T, u64, u64),
    encode: fn(&T) -> Vec<u8>,
    decode: fn(&[u8]) -> Result<T>,
}

pub fn all() -> [Box<dyn Decoder>; 2] {
    [
        Box::new(Gate {
            new: || HeapRateLimiter::with_scheme(64, Quota::new(10, 100), Standard::<0>),
            call: |limiter, key, now| _ = limiter.check(key, 3, now),
            encode: HeapRateLimiter::to_bytes,
            decode: |bytes| HeapRateLimiter::decode_with_scheme(bytes, Standard),
        }),
        Box::new(Gate {
            new: || HeapRecentFilter::with_capacity_and_scheme(10, 0.01, 100, Standard::<0>),
            call: |filter, key, now| _ = filter.insert(key, now),
            encode: HeapRecentFilter::to_bytes,
            decode: |bytes| HeapRecentFilter::decode_with_scheme(bytes, Standard),
        }),
    ]
}

impl<T> Gate<T> {
    fn exercised(&self, gate: &T, rng: &mut Rng) -> Vec<u8> {
        for _ in 0..50 {
            (self.call)(gate, rng.u64(..40), rng.u64(..) >> rng.u32(..64));
        }
        (self.encode)(gate)
    }
}

impl<T: Decode + DecodeNew> Decoder for Gate<T> {
    fn sample(&self, rng: &mut Rng) -> Vec<u8> {
        envelope::body(&self.exercised(&(self.new)().unwrap(), rng)).to_vec()
    }

    fn check(&self, input: &[u8]) {
        let like = (self.encode)(&(self.new)().unwrap());
        let sealed = envelope::seal(&like, input);
        streams::check(&sealed, &|len| 16 * len, vec![(self.new)().unwrap()]);
        if let Ok(gate) = (self.decode)(&sealed) {
            let bytes = self.exercised(&gate, &mut Rng::with_seed(input.len() as u64));
            let copy = (self.decode)(&bytes).expect("a gate's own encoding is refused");
            assert_eq!((self.encode)(&copy), bytes);
        }
    }
}
