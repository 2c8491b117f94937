//! The bytes before a sketch's body.

use super::{CHECKSUM_LEN, Identity, MAGIC, Reader, VERSION, Writer, checksum};
use crate::base::error::{Error, Result, ensure};
use crate::hash::SchemeKind;

/// The kind of sketch that some bytes hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Family {
    /// A HyperLogLog.
    HyperLogLog = 1,
    /// A Count-Min sketch.
    CountMin = 2,
    /// A Bloom filter.
    Bloom = 3,
    /// A Top-K sketch.
    TopK = 4,
    /// A cuckoo filter.
    Cuckoo = 5,
    /// A split-block Bloom filter.
    BlockBloom = 6,
    /// A scalable Bloom filter.
    ScalableBloom = 7,
    /// A t-digest.
    TDigest = 8,
    /// A bitmap, which may hold bit fields.
    Bitmap = 9,
    /// A geo index.
    Geo = 10,
    /// A sparse array.
    SparseArray = 11,
    /// A histogram.
    Histogram = 12,
    /// An ExaLogLog.
    ExaLogLog = 13,
    /// A spread sketch.
    Spread = 14,
    /// A rolling window, with all of its panes.
    Window = 15,
    /// A rate limiter.
    RateLimiter = 16,
    /// A recent filter.
    Recent = 17,
}

impl Family {
    const fn from_code(code: u8) -> Option<Self> {
        Some(match code {
            1 => Self::HyperLogLog,
            2 => Self::CountMin,
            3 => Self::Bloom,
            4 => Self::TopK,
            5 => Self::Cuckoo,
            6 => Self::BlockBloom,
            7 => Self::ScalableBloom,
            8 => Self::TDigest,
            9 => Self::Bitmap,
            10 => Self::Geo,
            11 => Self::SparseArray,
            12 => Self::Histogram,
            13 => Self::ExaLogLog,
            14 => Self::Spread,
            15 => Self::Window,
            16 => Self::RateLimiter,
            17 => Self::Recent,
            _ => return None,
        })
    }
}

/// What an encoded sketch says of itself.
///
/// ```
/// use sketchlet::wire::{Family, Header};
/// use sketchlet::{CountMin, HyperLogLog};
///
/// let mut frame = [0; 200];
/// let first = HyperLogLog::<64>::new().encode(&mut frame)?;
/// CountMin::<16, 2>::new().encode(&mut frame[first..])?;
///
/// let header = Header::read(&frame)?;
/// assert_eq!(header.family(), Family::HyperLogLog);
/// let next = Header::read(&frame[header.encoded_len()..])?;
/// assert_eq!(next.family(), Family::CountMin);
/// # Ok::<(), sketchlet::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub(super) identity: Identity,
    encoded_len: usize,
}

impl Header {
    /// Reads the header of the sketch at the start of `bytes`, and verifies that sketch's checksum.
    /// A window counts as one sketch.
    ///
    /// # Errors
    /// If `bytes` do not start with a whole, intact sketch that this release knows.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let (mut header, body) = read(bytes)?;
        if header.family() == Family::Window {
            let mut rest = Reader::new(bytes.get(header.encoded_len..).unwrap_or_default());
            for _ in 0..panes_after(body)? {
                next_envelope(&mut rest)?;
            }
            header.encoded_len = bytes.len() - rest.remaining();
        }
        Ok(header)
    }

    /// The kind of sketch.
    pub const fn family(&self) -> Family {
        self.identity.family
    }

    /// The scheme that filled it.
    pub const fn scheme(&self) -> SchemeKind {
        self.identity.scheme
    }

    /// The length of the whole encoding, from the header to the last checksum.
    pub const fn encoded_len(&self) -> usize {
        self.encoded_len
    }
}

pub(super) fn write(identity: Identity, body_len: usize, out: &mut Writer<'_>) {
    out.bytes(&[MAGIC, VERSION, identity.family as u8, identity.scheme as u8]);
    out.bytes(&identity.seed_check.to_le_bytes());
    out.size(body_len);
}

/// Takes one intact envelope off the front.
pub(crate) fn next_envelope<'a>(input: &mut Reader<'a>) -> Result<&'a [u8]> {
    let rest = input.clone().bytes(input.remaining())?;
    input.bytes(read(rest)?.0.encoded_len)
}

/// The envelopes that follow a window's record: its panes, and the spare if that holds events.
fn panes_after(record: &[u8]) -> Result<u64> {
    let mut fields = Reader::new(record);
    let panes = fields.varint()?;
    for _ in 0..5 {
        fields.varint()?;
    }
    let spare = fields.remaining() > 0 && fields.varint()? == panes;
    Ok(panes.saturating_add(spare.into()))
}

/// Returns the header and the body of one envelope.
pub(super) fn read(bytes: &[u8]) -> Result<(Header, &[u8])> {
    let mut input = Reader::new(bytes);
    ensure(input.byte()? == MAGIC, Error::NotASketch)?;
    let [version, family, scheme] = input.array()?;
    ensure(version == VERSION, Error::UnsupportedVersion(version))?;
    let seed_check = u32::from_le_bytes(input.array()?);
    let body = input.sized_bytes()?;
    let content_len = bytes.len() - input.remaining();
    let stored = u32::from_le_bytes(input.array()?);
    let intact = bytes.get(..content_len).map(checksum) == Some(stored);
    ensure(intact, Error::ChecksumMismatch)?;
    let header = Header {
        identity: Identity {
            family: Family::from_code(family).ok_or(Error::Malformed("unknown family"))?,
            scheme: SchemeKind::from_code(scheme).ok_or(Error::Malformed("unknown scheme"))?,
            seed_check,
        },
        encoded_len: content_len + CHECKSUM_LEN,
    };
    Ok((header, body))
}
