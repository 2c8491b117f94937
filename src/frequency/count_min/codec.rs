//! Encoding and decoding. Counters are written by value, so any type that holds them can read them.

use super::layout::Layout;
use super::{CountMin, CountMinIn};
use crate::base::counter::Counter;
use crate::base::error::Result;
use crate::hash::{ConstScheme, NativeScheme};
use crate::storage::{Grid, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Reader, Writer};

impl<C: Counter, S: Grid<Cell = C>, H: NativeScheme> CountMinIn<S, H> {
    /// Writes the sketch at the start of `buffer`, and returns the length. Small counts take a byte.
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

impl<C: Counter, S: Grid<Cell = C> + StorageMut, H: NativeScheme> CountMinIn<S, H> {
    /// Replaces the contents with an encoded sketch's, in place. Its counters may have been of
    /// another type: a server can read a device's `u16` counters as `u64`, and then merge them.
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of these dimensions, scheme and seed, whose counts
    /// fit in `C`.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        let (layout, body) = open::<C>(bytes, &self.scheme)?;
        self.layout().ensure_same(layout)?;
        read_counters(body, self.grid.cells_mut())
    }
}

impl<const WIDTH: usize, const DEPTH: usize, C: Counter, H: NativeScheme>
    CountMin<WIDTH, DEPTH, C, H>
{
    /// A buffer of this length holds any encoding of this type.
    pub const MAX_ENCODED_LEN: usize =
        wire::framed_len(wire::varint_len(WIDTH as u64) + 1 + WIDTH * DEPTH * C::MAX_ENCODED_LEN);
}

impl<const WIDTH: usize, const DEPTH: usize, C: Counter, H: NativeScheme + ConstScheme>
    CountMin<WIDTH, DEPTH, C, H>
{
    /// The sketch that `bytes` hold.
    ///
    /// # Errors
    /// As [`decode_from`](Self::decode_from), which suits a sketch too large for the stack.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut sketch = Self::new();
        sketch.decode_from(bytes)?;
        Ok(sketch)
    }
}

#[cfg(feature = "alloc")]
impl<C: Counter> super::HeapCountMin<C> {
    /// The sketch that `bytes` hold, at whatever size it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of this scheme and seed, whose counts fit in `C`.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_with_scheme(bytes, crate::hash::Standard)
    }
}

#[cfg(feature = "alloc")]
impl<C: Counter, H: NativeScheme> super::HeapCountMin<C, H> {
    /// As `decode`, for a sketch that was filled under `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        let (layout, body) = open::<C>(bytes, &scheme)?;
        let mut sketch = Self::with_scheme(layout.width as usize, layout.depth as usize, scheme)?;
        read_counters(body, sketch.grid.cells_mut())?;
        Ok(sketch)
    }
}

impl<C: Counter, S: Grid<Cell = C>, H: NativeScheme> Encode for CountMinIn<S, H> {
    fn identity(&self) -> Identity {
        Identity::new(Family::CountMin, &self.scheme)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.size(self.width());
        out.size(self.depth());
        self.counters().iter().for_each(|&count| out.counter(count));
    }
}

/// Returns the layout and the counters, having checked that all of them are there and fit.
fn open<'a, C: Counter>(
    bytes: &'a [u8],
    scheme: &impl NativeScheme,
) -> Result<(Layout, Reader<'a>)> {
    let mut body = wire::open(bytes, Identity::new(Family::CountMin, scheme))?;
    let layout = Layout::new(body.size()?, body.size()?)?;
    let mut trial = body.clone();
    for _ in 0..layout.cells() {
        trial.counter::<C>()?;
    }
    trial.finish()?;
    Ok((layout, body))
}

fn read_counters<C: Counter>(mut body: Reader<'_>, counters: &mut [C]) -> Result<()> {
    for count in counters {
        *count = body.counter()?;
    }
    Ok(())
}
