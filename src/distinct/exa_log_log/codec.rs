//! Encoding and decoding. The encoder takes the shorter of two forms.

use super::register::{HISTORY, HISTORY_BITS, is_possible, largest};
use super::{ExaLogLog, ExaLogLogIn};
use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::hash::{ConstScheme, NativeScheme};
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Reader, Writer};

/// The number of registers in use, and for each the empty ones before it, its largest value and
/// its history. The history is reversed, so that one of a few keys makes a short varint.
const SPARSE: u8 = 0;
/// Four bytes a register.
const DENSE: u8 = 1;

const BAD_REGISTER: Error = Error::Malformed("a register is out of range");

impl<S: Storage<Cell = u32>, H: NativeScheme> ExaLogLogIn<S, H> {
    /// Writes the sketch at the start of `buffer`, and returns the length: about three bytes a key
    /// at first, and four bytes a register when full.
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

impl<S: StorageMut<Cell = u32>, H: NativeScheme> ExaLogLogIn<S, H> {
    /// Replaces the contents with an encoded sketch's, in place.
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of this size, scheme and seed.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        let (len, mut body) = open(bytes, &self.scheme)?;
        ensure_same("registers", self.registers().len(), len)?;
        let mut trial = body.clone();
        read_registers(&mut trial, len, &mut [])?;
        trial.finish()?;
        self.clear();
        read_registers(&mut body, len, self.registers.cells_mut()).map(drop)
    }
}

impl<const REGISTERS: usize, H: NativeScheme> ExaLogLog<REGISTERS, H> {
    /// A buffer of this length holds any encoding of this type.
    pub const MAX_ENCODED_LEN: usize = wire::framed_len(1 + max_registers_len(REGISTERS));
}

impl<const REGISTERS: usize, H: NativeScheme + ConstScheme> ExaLogLog<REGISTERS, H> {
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
impl super::HeapExaLogLog {
    /// The sketch that `bytes` hold, at whatever size it has.
    ///
    /// # Errors
    /// Unless `bytes` are one intact sketch of this scheme and seed.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_with_scheme(bytes, crate::hash::Standard)
    }
}

#[cfg(feature = "alloc")]
impl<H: NativeScheme> super::HeapExaLogLog<H> {
    /// As `decode`, for a sketch that was filled under `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        let mut sketch = Self::with_scheme(open(bytes, &scheme)?.0, scheme)?;
        sketch.decode_from(bytes)?;
        Ok(sketch)
    }
}

impl<S: Storage<Cell = u32>, H: NativeScheme> Encode for ExaLogLogIn<S, H> {
    fn identity(&self) -> Identity {
        Identity::new(Family::ExaLogLog, &self.scheme)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.byte(self.registers().len().trailing_zeros() as u8);
        write_registers(self.registers(), out);
    }
}

/// Returns the register count and the rest of the body.
fn open<'a>(bytes: &'a [u8], scheme: &impl NativeScheme) -> Result<(usize, Reader<'a>)> {
    let mut body = wire::open(bytes, Identity::new(Family::ExaLogLog, scheme))?;
    let len = 1usize.checked_shl(body.byte()?.into()).unwrap_or(0);
    Ok((len, body))
}

/// The most that [`write_registers`] writes for this many.
pub(crate) const fn max_registers_len(registers: usize) -> usize {
    1 + size_of::<u32>() * registers
}

pub(crate) fn write_registers(registers: &[u32], out: &mut Writer<'_>) {
    let mut sparse = Writer::new(&mut []);
    write_sparse(registers, &mut sparse);
    if sparse.len() < size_of_val(registers) {
        out.byte(SPARSE);
        write_sparse(registers, out);
    } else {
        out.byte(DENSE);
        for register in registers {
            out.bytes(&register.to_le_bytes());
        }
    }
}

fn write_sparse(registers: &[u32], out: &mut Writer<'_>) {
    let in_use = registers.iter().enumerate().filter(|(_, r)| **r != 0);
    out.size(in_use.clone().count());
    let mut next = 0;
    for (index, &register) in in_use {
        out.size(index - next);
        out.byte(largest(register) as u8);
        out.varint(reversed(register).into());
        next = index + 1;
    }
}

/// The low 24 bits, back to front.
#[inline]
fn reversed(history: u32) -> u32 {
    history.reverse_bits() >> (u32::BITS - HISTORY_BITS)
}

/// Checks `len` registers, and stores them in `target`, which is cleared or else has no length.
/// Returns whether any is in use.
pub(crate) fn read_registers(
    body: &mut Reader<'_>,
    len: usize,
    target: &mut [u32],
) -> Result<bool> {
    let mut in_use = false;
    let mut store = |index: usize, register: u32| {
        if let Some(place) = target.get_mut(index) {
            *place = register;
        }
        in_use |= register != 0;
        ensure(index < len, BAD_REGISTER)
    };
    match body.byte()? {
        SPARSE => {
            let mut next = 0;
            for _ in 0..body.size()? {
                let index = body.size()?.saturating_add(next);
                let (value, history) = (body.byte()?, body.varint()?);
                let register = u32::from(value) << HISTORY_BITS | reversed(history as u32);
                let in_range = value != 0 && history <= HISTORY.into() && is_possible(register);
                ensure(in_range, BAD_REGISTER)?;
                store(index, register)?;
                next = index + 1;
            }
        }
        DENSE => {
            for index in 0..len {
                store(index, read_register(body)?)?;
            }
        }
        _ => return Err(Error::Malformed("unknown register form")),
    }
    Ok(in_use)
}

/// One register in four bytes.
#[inline]
pub(crate) fn read_register(body: &mut Reader<'_>) -> Result<u32> {
    let register = u32::from_le_bytes(body.array()?);
    ensure(is_possible(register), BAD_REGISTER)?;
    Ok(register)
}
