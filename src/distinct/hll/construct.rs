//! The three forms, and how each is built.

use super::size::{MAX_REGISTERS, MIN_REGISTERS};
use super::{HyperLogLogIn, RegisterScheme};
use crate::base::error::{Error, Result, ensure};
use crate::base::forms::constructors;
use crate::hash::{ConstScheme, Standard};

/// A HyperLogLog of `REGISTERS` bytes, inline. The methods are on [`HyperLogLogIn`].
///
/// `REGISTERS` is a power of two from 32 to 2,097,152; [`size`](crate::size) finds it from an error
/// target. It is a count and not a precision, so this does not compile:
///
/// ```compile_fail,E0080
/// let users = sketchlet::HyperLogLog::<14>::new(); // Write 16384.
/// ```
pub type HyperLogLog<const REGISTERS: usize, H = Standard> = HyperLogLogIn<[u8; REGISTERS], H>;

/// A HyperLogLog in the caller's bytes. The methods are on [`HyperLogLogIn`].
pub type BorrowedHyperLogLog<'a, H = Standard> = HyperLogLogIn<&'a mut [u8], H>;

/// A HyperLogLog on the heap, sized at run time. The methods are on [`HyperLogLogIn`].
#[cfg(feature = "alloc")]
pub type HeapHyperLogLog<H = Standard> = HyperLogLogIn<alloc::boxed::Box<[u8]>, H>;

const fn suits_scheme<H: RegisterScheme>(registers: usize) -> bool {
    !matches!(H::ONLY_REGISTERS, Some(only) if only != registers)
}

/// Stops compilation at a register count that an inline sketch cannot have.
pub(crate) const fn assert_inline_size<H: RegisterScheme>(registers: usize) {
    // 16 is left out because whoever writes it means precision 16, and would get 26% error.
    assert!(
        registers.is_power_of_two() && registers > MIN_REGISTERS && registers <= MAX_REGISTERS,
        "a HyperLogLog's size is its number of registers, a power of two from 32 to 2097152: \
         for precision 14, write HyperLogLog<16384>"
    );
    assert!(
        suits_scheme::<H>(registers),
        "Redis's scheme has 16384 registers: write HyperLogLog<16384, Redis>"
    );
}

pub(crate) fn check_size<H: RegisterScheme>(registers: usize) -> Result<()> {
    ensure(
        registers.is_power_of_two() && (MIN_REGISTERS..=MAX_REGISTERS).contains(&registers),
        Error::InvalidSize("the register count is a power of two from 16 to 2097152"),
    )?;
    ensure(
        suits_scheme::<H>(registers),
        Error::InvalidSize("Redis's scheme has 16384 registers"),
    )
}

constructors! {
    inline[const REGISTERS: usize, H: RegisterScheme + ConstScheme] HyperLogLog<REGISTERS, H>;

    /// An empty sketch in `registers`, which it clears.
    ///
    /// # Errors
    /// Unless their number is a power of two from 16 to 2,097,152.
    borrowed['a] BorrowedHyperLogLog<'a>, new(registers: &'a mut [u8]);

    /// An empty sketch with this many registers.
    ///
    /// # Errors
    /// Unless `registers` is a power of two from 16 to 2,097,152, and there is memory for them.
    heap[] HeapHyperLogLog, new(registers: usize);
}

impl<const REGISTERS: usize, H: RegisterScheme> HyperLogLog<REGISTERS, H> {
    /// An empty sketch that hashes with `scheme`.
    pub const fn with_scheme(scheme: H) -> Self {
        const { assert_inline_size::<H>(REGISTERS) };
        Self {
            registers: [0; REGISTERS],
            scheme,
        }
    }
}

impl<'a, H: RegisterScheme> BorrowedHyperLogLog<'a, H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(registers: &'a mut [u8], scheme: H) -> Result<Self> {
        check_size::<H>(registers.len())?;
        registers.fill(0);
        Ok(Self { registers, scheme })
    }
}

#[cfg(feature = "alloc")]
impl<H: RegisterScheme> HeapHyperLogLog<H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(registers: usize, scheme: H) -> Result<Self> {
        check_size::<H>(registers)?;
        let registers = crate::storage::zeroed(registers)?;
        Ok(Self { registers, scheme })
    }
}
