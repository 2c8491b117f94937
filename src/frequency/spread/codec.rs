//! Encoding and decoding. Tags, summaries and claims are not stored, but worked out again.

use super::bucket::{Bucket, tag_of};
use super::construct::check_size;
use super::pool::{Pool, joined};
use super::size::{SPREAD_FILTER_CELLS as FILTER_CELLS, SPREAD_SLOTS as SLOTS};
use super::sketch::home;
use super::{Spread, SpreadIn};
use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::exa_log_log::codec::{
    max_registers_len, read_register, read_registers, write_registers,
};
use crate::hash::{ConstScheme, NativeScheme};
use crate::keys::stored_key::{StoredKey, read_fitting};
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Reader, Writer, varint_len};

const FILTER_REGISTERS: usize = 2 * FILTER_CELLS;

/// The zeros that follow `buckets` buckets of `written` bytes. An empty bucket takes three bytes here
/// and thousands in memory, so without them a short input could ask for gigabytes.
const fn padding<const REGISTERS: usize>(buckets: usize, written: usize) -> usize {
    (REGISTERS / 2 * buckets.saturating_sub(256)).saturating_sub(written)
}

impl<K: StoredKey, const REGISTERS: usize, S: Storage<Cell = Bucket<K, REGISTERS>>, H: NativeScheme>
    SpreadIn<S, H>
{
    /// Writes the sketch at the start of `buffer`, and returns the length. Registers that are
    /// still empty take little room.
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

impl<
    K: StoredKey,
    const REGISTERS: usize,
    S: StorageMut<Cell = Bucket<K, REGISTERS>>,
    H: NativeScheme,
> SpreadIn<S, H>
{
    /// Replaces the contents with an encoded sketch's, in place. Its keys may have been of another
    /// type of the same kind ([`StoredKey`]).
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of these sizes, scheme and seed, whose keys fit in `K`.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        let (len, body) = open::<K, REGISTERS>(bytes, &self.scheme)?;
        ensure_same("buckets", self.buckets(), len)?;
        self.clear();
        read_buckets(body, len, &self.scheme, self.buckets.cells_mut())
    }
}

impl<K: StoredKey, const BUCKETS: usize, const REGISTERS: usize, H: NativeScheme>
    Spread<K, BUCKETS, REGISTERS, H>
{
    /// A buffer of this length holds any encoding of this type. With `String` or `Vec` keys there
    /// is no such length, and this is `usize::MAX`.
    pub const MAX_ENCODED_LEN: usize = {
        let listing =
            K::MAX_ENCODED_LEN.saturating_add(size_of::<Pool>() + max_registers_len(REGISTERS));
        let bucket = listing
            .saturating_mul(SLOTS)
            .saturating_add(1 + max_registers_len(FILTER_REGISTERS));
        let shape = varint_len(K::KIND) + 1 + varint_len(BUCKETS as u64);
        wire::framed_len(bucket.saturating_mul(BUCKETS).saturating_add(shape))
    };
}

impl<K: StoredKey, const BUCKETS: usize, const REGISTERS: usize, H: NativeScheme + ConstScheme>
    Spread<K, BUCKETS, REGISTERS, H>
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
impl<K: StoredKey, const REGISTERS: usize> super::HeapSpread<K, REGISTERS> {
    /// The sketch that `bytes` hold, with however many buckets it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of this scheme, seed and `REGISTERS`, whose keys fit
    /// in `K`.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_with_scheme(bytes, crate::hash::Standard)
    }
}

#[cfg(feature = "alloc")]
impl<K: StoredKey, const REGISTERS: usize, H: NativeScheme> super::HeapSpread<K, REGISTERS, H> {
    /// As `decode`, for a sketch that was filled under `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        let (len, body) = open::<K, REGISTERS>(bytes, &scheme)?;
        let mut sketch = Self::with_scheme(len, scheme)?;
        read_buckets(body, len, &scheme, &mut sketch.buckets)?;
        Ok(sketch)
    }
}

impl<K: StoredKey, const REGISTERS: usize, S: Storage<Cell = Bucket<K, REGISTERS>>, H: NativeScheme>
    Encode for SpreadIn<S, H>
{
    fn identity(&self) -> Identity {
        Identity::new(Family::Spread, &self.scheme)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.varint(K::KIND);
        out.byte(REGISTERS.trailing_zeros() as u8);
        out.size(self.buckets());
        let start = out.len();
        for bucket in self.buckets.cells() {
            out.byte(bucket.listed().len() as u8);
            for listing in bucket.listed() {
                listing.key.write_key(out);
                out.bytes(listing.missed.map(u32::to_le_bytes).as_flattened());
                write_registers(&listing.registers, out);
            }
            write_registers(bucket.filter.as_flattened(), out);
        }
        out.zeros(padding::<REGISTERS>(self.buckets(), out.len() - start));
    }
}

/// Returns the bucket count and the buckets, having checked all of them.
fn open<'a, K: StoredKey, const REGISTERS: usize>(
    bytes: &'a [u8],
    scheme: &impl NativeScheme,
) -> Result<(usize, Reader<'a>)> {
    let mut body = wire::open(bytes, Identity::new(Family::Spread, scheme))?;
    ensure(body.varint()? == K::KIND, Error::KeyTypeMismatch)?;
    let registers = 1usize.checked_shl(body.byte()?.into()).unwrap_or(0);
    ensure_same("registers a key", REGISTERS, registers)?;
    let len = body.size()?;
    check_size(len)?;
    read_buckets::<K, REGISTERS>(body.clone(), len, scheme, &mut [])?;
    Ok((len, body))
}

/// Checks `len` buckets, and stores them in `target`, which is cleared or else has no length.
fn read_buckets<K: StoredKey, const REGISTERS: usize>(
    mut body: Reader<'_>,
    len: usize,
    scheme: &impl NativeScheme,
    target: &mut [Bucket<K, REGISTERS>],
) -> Result<()> {
    let whole = body.remaining();
    for index in 0..len {
        let mut bucket = target.get_mut(index);
        let mut keys = [None; SLOTS];
        let listed = usize::from(body.byte()?);
        ensure(
            listed <= SLOTS,
            Error::Malformed("a bucket has too many keys"),
        )?;
        for slot in 0..listed {
            let key = read_fitting::<K>(&mut body)?;
            let digest = K::hash_key(key, scheme).bits();
            let missed = [read_register(&mut body)?, read_register(&mut body)?];
            let has_partners = match &mut bucket {
                None => read_registers(&mut body, REGISTERS, &mut [])?,
                Some(bucket) => {
                    let listing = bucket.replace(slot, tag_of(digest), missed);
                    listing.key.assign(key);
                    let in_use = read_registers(&mut body, REGISTERS, &mut listing.registers)?;
                    let summary = listing
                        .registers
                        .as_chunks()
                        .0
                        .iter()
                        .copied()
                        .fold(missed, joined);
                    bucket.summarise(slot, summary);
                    in_use
                }
            };
            ensure(
                has_partners && home(digest, len) == index && !keys.contains(&Some(key)),
                Error::Malformed("a key is misplaced, repeated or without partners"),
            )?;
            keys[slot] = Some(key);
        }
        let filter = bucket.map_or(&mut [][..], |bucket| bucket.filter.as_flattened_mut());
        let overflowed = read_registers(&mut body, FILTER_REGISTERS, filter)?;
        ensure(
            listed == SLOTS || !overflowed,
            Error::Malformed("a bucket with a vacant slot has unlisted keys"),
        )?;
    }
    let written = whole - body.remaining();
    body.finish_padded(padding::<REGISTERS>(len, written))
}
