//! Encoding and decoding: the print's bits, the span, the shards, and then the head.

use super::RecentFilterIn;
use super::layout::Layout;
use crate::atomic::cell::Atomic;
use crate::base::error::{Result, ensure_same};
use crate::storage::Storage;
use crate::time::gate::head::{HEAD_WORDS, Head, Stored};
use crate::time::gate::secret::{Keying, identity};
use crate::wire::{self, Encode, Family, Identity, Writer};

impl<S: Storage<Cell: Atomic<Value = u64>>, L: AsRef<Layout>, H: Keying> RecentFilterIn<S, L, H> {
    /// Writes the filter at the start of `buffer`, and returns the length. Other threads may go on
    /// inserting. The bytes hold a secret that the filter drew, but not one that you gave it.
    ///
    /// # Errors
    /// If `buffer` is shorter than [`encoded_len`](Self::encoded_len).
    pub fn encode(&self, buffer: &mut [u8]) -> Result<usize> {
        wire::encode(self, buffer)
    }

    /// The length that [`encode`](Self::encode) writes.
    pub fn encoded_len(&self) -> usize {
        wire::encoded_len(self)
    }

    /// The encoding, in a new vector.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> alloc::vec::Vec<u8> {
        wire::to_bytes(self)
    }

    /// Replaces the contents with an encoded filter's, in place. It takes `&self`, so that it can
    /// restore a `static`; call it before other threads insert.
    ///
    /// # Errors
    /// Unless `bytes` are one intact filter of this size, span and scheme.
    pub fn decode_from(&self, bytes: &[u8]) -> Result<()> {
        let (layout, stored) = open(bytes, &self.keying)?;
        let ours = self.layout.as_ref();
        ensure_same("words", self.words.cells().len(), stored.words())?;
        ensure_same("bits a print", ours.print_bits, layout.print_bits)?;
        ensure_same("ticks a span", ours.span, layout.span)?;
        if let Some((head, _)) = Head::split(self.words.cells()) {
            head.restore(&stored);
        }
        for (mut shard, index) in self.shards().zip(0..) {
            shard.restore(stored.rest.get(layout.shard(index)).unwrap_or_default());
        }
        Ok(())
    }
}

#[cfg(feature = "alloc")]
impl<H: Keying> super::HeapRecentFilter<H> {
    /// As `decode`, for a filter that was given `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        let (layout, stored) = open(bytes, &scheme)?;
        let filter = Self::with_layout(stored.words(), layout, scheme)?;
        filter.decode_from(bytes)?;
        Ok(filter)
    }
}

impl<S: Storage<Cell: Atomic<Value = u64>>, L: AsRef<Layout>, H: Keying> Encode
    for RecentFilterIn<S, L, H>
{
    fn identity(&self) -> Identity {
        identity(Family::Recent, &self.keying)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        let (layout, words) = (self.layout.as_ref(), self.words.cells());
        out.varint(layout.print_bits.into());
        out.varint(layout.span);
        self.shards().for_each(|shard| shard.write(out));
        let spare_words = words.len() - HEAD_WORDS - layout.shard(layout.shards).start;
        out.zeros(spare_words * size_of::<u64>());
        if let Some((head, _)) = Head::split(words) {
            head.write(out);
        }
    }
}

fn open<'a>(bytes: &'a [u8], keying: &impl Keying) -> Result<(Layout, Stored<'a>)> {
    let mut body = wire::open(bytes, identity(Family::Recent, keying))?;
    let (print_bits, span) = (body.size()?, body.varint()?);
    let stored = Stored::read(body)?;
    Ok((Layout::new(stored.words(), print_bits, span)?, stored))
}
