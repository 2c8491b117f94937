//! Encoding and decoding: the schedule, and each layer's bits. Set bits are counted afresh, so no
//! bytes can decode to a filter that exceeds its rate.

use super::layer::is_possible;
use super::size::{LayerRule, MAX_LAYERS};
use super::{Budget, Layer, ScalableBloomFilter, ScalableBloomFilterIn};
use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::hash::{ConstScheme, NativeScheme};
use crate::storage::Dimension;
use crate::wire::{self, Encode, Family, Identity, Reader, Writer, varint_len};

impl<S: Budget, N: Dimension, R: Dimension, H: NativeScheme> ScalableBloomFilterIn<S, N, R, H> {
    /// Writes the layers so far at the start of `buffer`, and returns the length.
    ///
    /// # Errors
    /// If `buffer` is shorter than [`encoded_len`](Self::encoded_len).
    pub fn encode(&self, buffer: &mut [u8]) -> Result<usize> {
        wire::encode(self, buffer)
    }

    /// The length that [`encode`](Self::encode) would write now.
    pub fn encoded_len(&self) -> usize {
        wire::encoded_len(self)
    }

    /// The encoding, in a new vector.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> alloc::vec::Vec<u8> {
        wire::to_bytes(self)
    }

    /// Replaces the contents with an encoded filter's, in place. That may have had another budget,
    /// so a filter that is full can move to a larger one and go on growing.
    ///
    /// # Errors
    /// Unless `bytes` are one intact filter of this first size, rate, scheme and seed, whose layers
    /// fit in the budget.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        let (schedule, layers) = open(bytes, &self.scheme)?;
        ensure_same("keys in the first layer", self.first_keys(), schedule.0)?;
        ensure_same("queries a false positive", self.one_in(), schedule.1)?;
        self.store(layers)
    }

    fn store(&mut self, mut layers: Reader<'_>) -> Result<()> {
        let used_bytes = self.check_layers(layers.clone())?;
        self.reset(used_bytes)?;
        while self.used_bytes() < used_bytes {
            let index = self.table.len();
            let layer = read_layer(&mut layers, self.one_in(), index)?;
            self.table.push(layer.rule, layer.bytes.len(), layer.ones());
            let target = self.budget.bytes_mut().get_mut(self.table.get(index).0);
            wire::copy_into(target.unwrap_or_default(), layer.bytes)?;
        }
        Ok(())
    }

    /// Checks every layer, and returns the bytes that those with keys take together.
    fn check_layers(&self, mut layers: Reader<'_>) -> Result<usize> {
        // The first layer is always there, so that its size is never a bare claim.
        let first = read_layer(&mut layers.clone(), self.one_in(), 0)?;
        let planned = first.bytes.len() as u64 == self.planned_bytes(0);
        let fault = "the first layer's size does not follow from its keys and rate";
        ensure(planned, Error::Malformed(fault))?;
        let (mut index, mut total) = (0, 0);
        while layers.remaining() > 0 {
            let layer = read_layer(&mut layers, self.one_in(), index)?;
            let ones = layer.ones();
            if (index, ones, layers.remaining()) == (0, 0, 0) {
                break;
            }
            let possible = ones > 0 && is_possible(index, layer.rule, layer.bytes.len(), ones);
            let fault = "a layer is empty, fuller than its rate allows, or of an impossible size";
            ensure(possible, Error::Malformed(fault))?;
            index += 1;
            total += layer.bytes.len();
        }
        Ok(total)
    }
}

impl<const BYTES: usize, const FIRST_KEYS: usize, const ONE_IN: usize, H: NativeScheme>
    ScalableBloomFilter<BYTES, FIRST_KEYS, ONE_IN, H>
{
    /// A buffer of this length holds any encoding of this type.
    pub const MAX_ENCODED_LEN: usize = {
        let schedule = varint_len(FIRST_KEYS as u64) + varint_len(ONE_IN as u64);
        wire::framed_len(schedule + MAX_LAYERS * varint_len(BYTES as u64) + BYTES)
    };

    /// The filter that `bytes` hold.
    ///
    /// # Errors
    /// As [`decode_from`](Self::decode_from), which suits a filter too large for the stack.
    pub fn decode(bytes: &[u8]) -> Result<Self>
    where
        H: ConstScheme,
    {
        let mut filter = Self::new();
        filter.decode_from(bytes)?;
        Ok(filter)
    }
}

#[cfg(feature = "alloc")]
impl super::HeapScalableBloomFilter {
    /// The filter that `bytes` hold, with whatever first size and rate it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact filter of this scheme and seed.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_with_scheme(bytes, crate::hash::Standard)
    }
}

#[cfg(feature = "alloc")]
impl<H: NativeScheme> super::HeapScalableBloomFilter<H> {
    /// As `decode`, for a filter that was filled under `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        let ((first_keys, one_in), layers) = open(bytes, &scheme)?;
        let mut filter = Self::with_scheme(first_keys, one_in, scheme)?;
        filter.store(layers)?;
        Ok(filter)
    }
}

impl<S: Budget, N: Dimension, R: Dimension, H: NativeScheme> Encode
    for ScalableBloomFilterIn<S, N, R, H>
{
    fn identity(&self) -> Identity {
        Identity::new(Family::ScalableBloom, &self.scheme)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.size(self.first_keys());
        out.size(self.one_in());
        if self.is_empty() {
            let first_layer = self.planned_bytes(0) as usize;
            out.size(first_layer);
            out.zeros(first_layer);
        }
        for layer in self.layers() {
            out.sized_bytes(layer.as_bytes());
        }
    }
}

/// Returns the first layer's keys and the rate, and the layers.
fn open<'a>(bytes: &'a [u8], scheme: &impl NativeScheme) -> Result<((usize, usize), Reader<'a>)> {
    let mut body = wire::open(bytes, Identity::new(Family::ScalableBloom, scheme))?;
    Ok(((body.size()?, body.size()?), body))
}

fn read_layer<'a>(layers: &mut Reader<'a>, one_in: usize, index: usize) -> Result<Layer<'a>> {
    Ok(Layer {
        bytes: layers.sized_bytes()?,
        rule: LayerRule::of(one_in, index),
    })
}
