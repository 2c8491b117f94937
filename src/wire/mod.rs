//! The envelope around every encoded sketch.
//!
//! Each family has its own `encode` and `decode`. [`Header`] serves a program that is handed bytes
//! without knowing what they hold, or several sketches in a row. `docs/format.md` has the layout.

mod header;
mod reader;
mod writer;

pub(crate) use header::next_envelope;
pub use header::{Family, Header};
pub(crate) use reader::Reader;
pub(crate) use writer::Writer;

use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::hash::{Scheme, SchemeKind};

const MAGIC: u8 = 0xc5;
const VERSION: u8 = 1;

/// Magic, version, family, scheme and seed check.
const FIXED_HEADER_LEN: usize = 8;
const CHECKSUM_LEN: usize = 4;

/// The longest encoding of a `u64`.
pub(crate) const MAX_VARINT_LEN: usize = 10;

/// The length of `value`'s encoding.
pub(crate) const fn varint_len(mut value: u64) -> usize {
    let mut len = 1;
    while value >= 0x80 {
        value >>= 7;
        len += 1;
    }
    len
}

/// The length of a whole encoding whose body takes `body_len` bytes.
pub(crate) const fn framed_len(body_len: usize) -> usize {
    body_len.saturating_add(FIXED_HEADER_LEN + varint_len(body_len as u64) + CHECKSUM_LEN)
}

/// The CRC-32 of zlib and Ethernet.
fn checksum(bytes: &[u8]) -> u32 {
    // The fast tables take 16 KiB, twice what a firmware spends on all its sketches' code.
    type Lookup = crc::Table<{ if cfg!(target_os = "none") { 0 } else { 16 } }>;
    static CRC: crc::Crc<u32, Lookup> = crc::Crc::<u32, Lookup>::new(&crc::CRC_32_ISO_HDLC);
    CRC.checksum(bytes)
}

/// What two sketches must share, besides their size, to be read as one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    family: Family,
    scheme: SchemeKind,
    seed_check: u32,
}

impl Identity {
    #[inline]
    pub(crate) fn new<H: Scheme>(family: Family, scheme: &H) -> Self {
        Self {
            family,
            scheme: H::KIND,
            seed_check: scheme.seed_check(),
        }
    }

    /// For a sketch whose secret is in its body.
    #[cfg(any(target_has_atomic = "64", feature = "portable-atomic"))]
    pub(crate) const fn with_own_secret(family: Family) -> Self {
        Self {
            scheme: SchemeKind::OwnSecret,
            ..Self::unhashed(family)
        }
    }

    /// For a family that hashes nothing.
    #[inline]
    pub(crate) const fn unhashed(family: Family) -> Self {
        Self {
            family,
            scheme: SchemeKind::Unhashed,
            seed_check: 0,
        }
    }
}

/// A sketch that can be written. Each family's public `encode`, `encoded_len` and `to_bytes` call
/// the functions of those names below.
pub(crate) trait Encode {
    fn identity(&self) -> Identity;

    /// Writes the shape and the cells. It runs twice, first to measure, and must write the same.
    fn write_body(&self, out: &mut Writer<'_>);
}

fn body_len(sketch: &impl Encode) -> usize {
    let mut measure = Writer::new(&mut []);
    sketch.write_body(&mut measure);
    measure.len()
}

pub(crate) fn encoded_len(sketch: &impl Encode) -> usize {
    framed_len(body_len(sketch))
}

/// Writes `sketch` at the start of `buffer`, and returns the length. A short buffer is untouched.
pub(crate) fn encode(sketch: &impl Encode, buffer: &mut [u8]) -> Result<usize> {
    let body_len = body_len(sketch);
    let needed = framed_len(body_len);
    let (content, trailer) = buffer
        .get_mut(..needed)
        .and_then(<[u8]>::split_last_chunk_mut::<CHECKSUM_LEN>)
        .ok_or(Error::BufferTooSmall { needed })?;
    let mut out = Writer::new(content);
    header::write(sketch.identity(), body_len, &mut out);
    sketch.write_body(&mut out);
    *trailer = checksum(content).to_le_bytes();
    Ok(needed)
}

#[cfg(feature = "alloc")]
pub(crate) fn to_bytes(sketch: &impl Encode) -> alloc::vec::Vec<u8> {
    let mut bytes = alloc::vec![0; encoded_len(sketch)];
    let written = encode(sketch, &mut bytes);
    debug_assert_eq!(written, Ok(bytes.len()));
    bytes
}

/// Checks that `bytes` are exactly one intact sketch of this identity, and returns its body.
pub(crate) fn open(bytes: &[u8], expected: Identity) -> Result<Reader<'_>> {
    let (header, body) = header::read(bytes)?;
    let found = header.identity;
    ensure(header.encoded_len() == bytes.len(), Error::TrailingBytes)?;
    ensure(found.family == expected.family, Error::FamilyMismatch)?;
    ensure(found.scheme == expected.scheme, Error::SchemeMismatch)?;
    ensure(found.seed_check == expected.seed_check, Error::SeedMismatch)?;
    Ok(Reader::new(body))
}

/// Stores decoded cells that are plain bytes, if they are as many as the target's.
#[inline(always)]
pub(crate) fn copy_into(target: &mut [u8], cells: &[u8]) -> Result<()> {
    ensure_same("bytes", target.len(), cells.len())?;
    target.copy_from_slice(cells);
    Ok(())
}

/// Interleaves signed numbers by size (0, -1, 1, -2 ...), so that small ones make short varints.
pub(crate) const fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

pub(crate) const fn unzigzag(code: u64) -> i64 {
    (code >> 1) as i64 ^ -((code & 1) as i64)
}
