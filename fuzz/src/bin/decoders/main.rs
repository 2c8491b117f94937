//! Every decoder, native and foreign. The first byte picks one, and the rest is its input.

#![no_main]

mod codec;
mod envelope;
mod families;
mod foreign;
mod gates;
mod streams;
mod window;

use std::sync::LazyLock;

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use sketchlet::interop::{Format, ParquetHeader};
use sketchlet::wire::Header;
use sketchlet_fuzz::mutate_or_sample;

trait Decoder: Send + Sync {
    /// An input that decodes.
    fn sample(&self, rng: &mut Rng) -> Vec<u8>;

    fn check(&self, input: &[u8]);
}

static DECODERS: LazyLock<Vec<Box<dyn Decoder>>> = LazyLock::new(|| {
    let mut decoders = families::all();
    decoders.extend(foreign::all());
    decoders.extend(gates::all());
    decoders.push(Box::new(window::Windows));
    decoders
});

fuzz_target!(|data: &[u8]| {
    let [choice, input @ ..] = data else { return };
    if let Ok(header) = Header::read(input) {
        assert!(header.encoded_len() <= input.len());
    }
    if ParquetHeader::read(input).is_ok() {
        assert!(Format::of(input).is_some());
    }
    DECODERS[usize::from(*choice) % DECODERS.len()].check(input);
});

fuzz_mutator!(|data: &mut [u8], len: usize, max_len: usize, seed: u32| {
    mutate_or_sample(data, (len, max_len), seed, |rng| {
        let choice = rng.usize(..DECODERS.len());
        [vec![choice as u8], DECODERS[choice].sample(rng)].concat()
    })
});
