//! Encoding and decoding. Only buckets with a count are written.

use super::layout::Layout;
use super::{Histogram, HistogramIn};
use crate::base::counter::Counter;
use crate::base::error::{Error, Result, ensure};
use crate::storage::{Dimension, Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Reader, Writer};

const IDENTITY: Identity = Identity::unhashed(Family::Histogram);

impl<C: Counter, S: Storage<Cell = C>, P: Dimension> HistogramIn<S, P> {
    /// Writes the histogram at the start of `buffer`, and returns the length. Empty buckets take
    /// no room.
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
}

impl<C: Counter, S: StorageMut<Cell = C>, P: Dimension> HistogramIn<S, P> {
    /// Replaces the contents with an encoded histogram's, in place. Its counters may have been of
    /// another type.
    ///
    /// # Errors
    /// Unless `bytes` are one intact histogram of these dimensions, whose counts fit in `C`.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        let (layout, body) = open::<C>(bytes)?;
        self.layout().ensure_same(layout)?;
        self.clear();
        read_counts(body, layout, self.counters.cells_mut())
    }
}

impl<const BUCKETS: usize, const PRECISION: usize, C: Counter> Histogram<BUCKETS, PRECISION, C> {
    /// A buffer of this length holds any encoding of this type.
    pub const MAX_ENCODED_LEN: usize =
        wire::framed_len(wire::varint_len(BUCKETS as u64) + 1 + BUCKETS * (1 + C::MAX_ENCODED_LEN));

    /// The histogram that `bytes` hold.
    ///
    /// # Errors
    /// As [`decode_from`](Self::decode_from), which suits a histogram too large for the stack.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut histogram = Self::new();
        histogram.decode_from(bytes)?;
        Ok(histogram)
    }
}

#[cfg(feature = "alloc")]
impl<C: Counter> super::HeapHistogram<C> {
    /// The histogram that `bytes` hold, at whatever size it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact histogram whose counts fit in `C`.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (layout, body) = open::<C>(bytes)?;
        let mut histogram = Self::new(layout.buckets, layout.precision as usize)?;
        read_counts(body, layout, &mut histogram.counters)?;
        Ok(histogram)
    }
}

impl<C: Counter, S: Storage<Cell = C>, P: Dimension> Encode for HistogramIn<S, P> {
    fn identity(&self) -> Identity {
        IDENTITY
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.size(self.counters().len());
        out.size(self.precision());
        let mut next = 0;
        for (bucket, count) in self.occupied() {
            out.size(bucket - next);
            out.counter(count);
            next = bucket + 1;
        }
    }
}

/// Returns the layout and the counts, having checked all of them.
fn open<C: Counter>(bytes: &[u8]) -> Result<(Layout, Reader<'_>)> {
    let mut body = wire::open(bytes, IDENTITY)?;
    let layout = Layout::new(body.size()?, body.size()?)?;
    read_counts::<C>(body.clone(), layout, &mut [])?;
    Ok((layout, body))
}

/// Checks every count, and stores those that `counters` has room for.
fn read_counts<C: Counter>(mut body: Reader<'_>, layout: Layout, counters: &mut [C]) -> Result<()> {
    let mut next = 0;
    while body.remaining() > 0 {
        let (bucket, count) = (body.size()?.saturating_add(next), body.counter()?);
        ensure(
            bucket < layout.buckets,
            Error::Malformed("a count is past the last bucket"),
        )?;
        ensure(count != C::ZERO, Error::Malformed("a listed count is zero"))?;
        if let Some(counter) = counters.get_mut(bucket) {
            *counter = count;
        }
        next = bucket + 1;
    }
    Ok(())
}
