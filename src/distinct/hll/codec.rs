//! Encoding and decoding. The encoder takes the shorter of two forms.

use super::{HyperLogLog, HyperLogLogIn, RegisterScheme};
use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::hash::ConstScheme;
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Reader, Writer};

/// A varint for each register in use: the empty registers before it, and its rank in the low bits.
/// It never takes more than a byte for each register that it passes.
const SPARSE: u8 = 0;
/// The smallest rank, four bits a register above that, and a byte for each that does not fit.
const NIBBLES: u8 = 1;

const RANK_BITS: u32 = 6;
const ESCAPE: u8 = 15;
const BAD_REGISTER: Error = Error::Malformed("a register is out of range");

impl<S: Storage<Cell = u8>, H: RegisterScheme> HyperLogLogIn<S, H> {
    /// Writes the sketch at the start of `buffer`, and returns the length: about three bytes a key
    /// at first, and about half a byte a register when full.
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

impl<S: StorageMut<Cell = u8>, H: RegisterScheme> HyperLogLogIn<S, H> {
    /// Replaces the contents with an encoded sketch's, in place.
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of this size, scheme and seed.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        let (len, body) = open(bytes, &self.scheme)?;
        ensure_same("registers", self.registers().len(), len)?;
        read_registers(body.clone(), len, H::MAX_RANK, &mut [])?;
        self.clear();
        read_registers(body, len, H::MAX_RANK, self.registers.cells_mut())
    }
}

impl<const REGISTERS: usize, H: RegisterScheme> HyperLogLog<REGISTERS, H> {
    /// A buffer of this length holds any encoding of this type.
    pub const MAX_ENCODED_LEN: usize = wire::framed_len(2 + REGISTERS);
}

impl<const REGISTERS: usize, H: RegisterScheme + ConstScheme> HyperLogLog<REGISTERS, H> {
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
impl super::HeapHyperLogLog {
    /// The sketch that `bytes` hold, at whatever size it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of this scheme and seed.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_with_scheme(bytes, crate::hash::Standard)
    }
}

#[cfg(feature = "alloc")]
impl<H: RegisterScheme> super::HeapHyperLogLog<H> {
    /// As `decode`, for a sketch that was filled under `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        let (len, body) = open(bytes, &scheme)?;
        let mut sketch = Self::with_scheme(len, scheme)?;
        read_registers(body, len, H::MAX_RANK, &mut sketch.registers)?;
        Ok(sketch)
    }
}

impl<S: Storage<Cell = u8>, H: RegisterScheme> Encode for HyperLogLogIn<S, H> {
    fn identity(&self) -> Identity {
        Identity::new(Family::HyperLogLog, &self.scheme)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        write_registers(self.registers(), out);
    }
}

#[inline]
fn write_registers(registers: &[u8], out: &mut Writer<'_>) {
    let base = registers
        .iter()
        .fold(u8::MAX, |least, &rank| least.min(rank));
    let escaped = registers.iter().filter(|&&rank| rank - base >= ESCAPE);
    let nibbles_len = 1 + registers.len() / 2 + escaped.clone().count();
    let mut sparse = Writer::new(&mut []);
    write_sparse(registers, &mut sparse);

    out.byte(registers.len().trailing_zeros() as u8);
    if sparse.len() <= nibbles_len {
        out.byte(SPARSE);
        write_sparse(registers, out);
    } else {
        out.bytes(&[NIBBLES, base]);
        for &[even, odd] in registers.as_chunks().0 {
            out.byte((even - base).min(ESCAPE) | (odd - base).min(ESCAPE) << 4);
        }
        escaped.for_each(|&rank| out.byte(rank));
    }
}

#[inline]
fn write_sparse(registers: &[u8], out: &mut Writer<'_>) {
    let mut skipped = 0;
    for &rank in registers {
        if rank == 0 {
            skipped += 1;
        } else {
            out.size(skipped << RANK_BITS | usize::from(rank));
            skipped = 0;
        }
    }
}

/// Returns the register count and the rest of the body.
fn open<'a>(bytes: &'a [u8], scheme: &impl RegisterScheme) -> Result<(usize, Reader<'a>)> {
    let mut body = wire::open(bytes, Identity::new(Family::HyperLogLog, scheme))?;
    let len = 1usize.checked_shl(body.byte()?.into()).unwrap_or(0);
    Ok((len, body))
}

/// Checks `len` registers, and stores them in `target`, which is cleared or else has no length.
fn read_registers(mut body: Reader<'_>, len: usize, max_rank: u8, target: &mut [u8]) -> Result<()> {
    let mut store = |index: usize, rank: u8| {
        if let Some(register) = target.get_mut(index) {
            *register = rank;
        }
        ensure(index < len && rank <= max_rank, BAD_REGISTER)
    };
    match body.byte()? {
        SPARSE => {
            let mut index = 0;
            while body.remaining() > 0 {
                let entry = body.size()?;
                index += entry >> RANK_BITS;
                store(index, entry as u8 & ((1 << RANK_BITS) - 1))?;
                index += 1;
            }
        }
        NIBBLES => {
            let base = body.byte()?;
            let pairs = body.bytes(len / 2)?;
            for (pair, &nibbles) in pairs.iter().enumerate() {
                for half in 0..2 {
                    let rank = match nibbles >> (4 * half) & 0xf {
                        ESCAPE => body.byte()?,
                        above => base.saturating_add(above),
                    };
                    store(2 * pair + half, rank)?;
                }
            }
        }
        _ => return Err(Error::Malformed("unknown register form")),
    }
    body.finish()
}
