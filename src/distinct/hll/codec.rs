//! Encoding and decoding. The encoder takes the shorter of two forms.

use super::{HyperLogLog, HyperLogLogIn, RegisterScheme};
use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Decode, Encode, Family, Identity, Sink, Source};

/// A varint for each register in use: the empty registers before it, and its rank in the low bits.
/// It never takes more than a byte for each register that it passes.
const SPARSE: u8 = 0;
/// The smallest rank, four bits a register above that, and a byte for each that does not fit.
const NIBBLES: u8 = 1;

const RANK_BITS: u32 = 6;
const ESCAPE: u8 = 15;
const BAD_REGISTER: Error = Error::Malformed("a register is out of range");

wire::methods!(HyperLogLogIn<S, H>);

impl<const REGISTERS: usize, H: RegisterScheme> HyperLogLog<REGISTERS, H> {
    wire::inline_items!(2 + REGISTERS);
}

impl<S: Storage<Cell = u8>, H: RegisterScheme> Encode for HyperLogLogIn<S, H> {
    fn identity(&self) -> Identity {
        Identity::new(Family::HyperLogLog, &self.scheme)
    }

    /// About three bytes a key at first, and about half a byte a register when full.
    fn write_body(&self, out: &mut impl Sink) {
        write_registers(self.registers(), out);
    }
}

impl<S: StorageMut<Cell = u8>, H: RegisterScheme> Decode for HyperLogLogIn<S, H> {
    /// The encoding has to have as many registers.
    fn read_body(&mut self, body: &mut impl Source) -> Result<()> {
        let len = self.registers().len();
        ensure_same("registers", len, body.power_of_two()?)?;
        let target = body.target(self.registers.cells_mut());
        target.fill(0);
        read_registers(body, len, H::MAX_RANK, target)
    }

    fn discard(&mut self) {
        self.clear();
    }
}

wire::heap_methods!([] HeapHyperLogLog<>, RegisterScheme, Family::HyperLogLog, |body, scheme| {
    let len = body.power_of_two()?;
    let mut sketch = Self::with_scheme(len, scheme)?;
    read_registers(body, len, H::MAX_RANK, &mut sketch.registers).map(|()| sketch)
});

#[inline]
fn write_registers<W: Sink>(registers: &[u8], out: &mut W) {
    let base = registers
        .iter()
        .fold(u8::MAX, |least, &rank| least.min(rank));
    let escaped = registers.iter().filter(|&&rank| rank - base >= ESCAPE);
    let nibbles_len = 1 + registers.len() / 2 + escaped.clone().count();
    let sparse_len = W::measure(|out| write_sparse(registers, out));

    out.byte(registers.len().trailing_zeros() as u8);
    if sparse_len <= nibbles_len {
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
fn write_sparse(registers: &[u8], out: &mut impl Sink) {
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

/// Checks `len` registers, and stores them in `target`, which is cleared or else has no length.
fn read_registers(
    body: &mut impl Source,
    len: usize,
    max_rank: u8,
    target: &mut [u8],
) -> Result<()> {
    match body.byte()? {
        SPARSE => {
            let mut index = 0;
            while body.remaining() > 0 {
                let entry = body.size()?;
                index += entry >> RANK_BITS;
                let rank = entry as u8 & ((1 << RANK_BITS) - 1);
                ensure(index < len && rank <= max_rank, BAD_REGISTER)?;
                if let Some(register) = target.get_mut(index) {
                    *register = rank;
                }
                index += 1;
            }
            Ok(())
        }
        NIBBLES => read_nibbles(body, len, max_rank, target),
        _ => Err(Error::Malformed("unknown register form")),
    }
}

fn read_nibbles(body: &mut impl Source, len: usize, max_rank: u8, target: &mut [u8]) -> Result<()> {
    /// Marks a register whose rank comes after all of the nibbles.
    const PENDING: u8 = u8::MAX;
    let base = body.byte()?;
    let (mut pairs, mut escapes) = (target.as_chunks_mut().0.iter_mut(), 0usize);
    let mut rank_of = |above: u8| {
        if above == ESCAPE {
            escapes += 1;
            return Ok(PENDING);
        }
        let rank = base.saturating_add(above);
        ensure(rank <= max_rank, BAD_REGISTER).map(|()| rank)
    };
    body.pieces(len / 2, |piece| {
        for &nibbles in piece {
            *pairs.next().unwrap_or(&mut [0; 2]) =
                [rank_of(nibbles & 0xf)?, rank_of(nibbles >> 4)?];
        }
        Ok(())
    })?;
    let mut pending = target.iter_mut().filter(|rank| **rank == PENDING);
    for _ in 0..escapes {
        let rank = body.byte()?;
        ensure(rank <= max_rank, BAD_REGISTER)?;
        *pending.next().unwrap_or(&mut 0) = rank;
    }
    Ok(())
}
