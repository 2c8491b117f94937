//! The three forms, and how each is built.

use super::ExaLogLogIn;
use super::size::{FEWEST_INLINE_EXA_REGISTERS, MAX_EXA_REGISTERS, MIN_EXA_REGISTERS};
use crate::base::error::{Error, Result, ensure};
use crate::base::forms::constructors;
use crate::hash::{ConstScheme, NativeScheme, Standard};

/// An ExaLogLog of `REGISTERS` four-byte registers, inline. The methods are on [`ExaLogLogIn`].
///
/// `REGISTERS` is a power of two from 32 to 262,144; [`size`](crate::size) finds it from an error
/// target. It is a count and not a precision, so this does not compile:
///
/// ```compile_fail,E0080
/// let devices = sketchlet::ExaLogLog::<8>::new(); // Write 256.
/// ```
pub type ExaLogLog<const REGISTERS: usize, H = Standard> = ExaLogLogIn<[u32; REGISTERS], H>;

/// An ExaLogLog in the caller's words. The methods are on [`ExaLogLogIn`].
pub type BorrowedExaLogLog<'a, H = Standard> = ExaLogLogIn<&'a mut [u32], H>;

/// An ExaLogLog on the heap, sized at run time. The methods are on [`ExaLogLogIn`].
#[cfg(feature = "alloc")]
pub type HeapExaLogLog<H = Standard> = ExaLogLogIn<alloc::boxed::Box<[u32]>, H>;

const fn is_valid(registers: usize) -> bool {
    registers.is_power_of_two() && matches!(registers, MIN_EXA_REGISTERS..=MAX_EXA_REGISTERS)
}

/// Stops compilation at a register count that an inline sketch cannot have.
pub(crate) const fn assert_inline_size(registers: usize) {
    assert!(
        is_valid(registers) && registers >= FEWEST_INLINE_EXA_REGISTERS,
        "an ExaLogLog's size is its number of four-byte registers, a power of two from 32 to \
         262144: for precision 8, which takes 1 KiB, write ExaLogLog<256>"
    );
}

pub(crate) fn check_size(registers: usize) -> Result<()> {
    ensure(
        is_valid(registers),
        Error::InvalidSize("an ExaLogLog's register count is a power of two from 4 to 262144"),
    )
}

constructors! {
    inline[const REGISTERS: usize, H: NativeScheme + ConstScheme] ExaLogLog<REGISTERS, H>;

    /// An empty sketch in `registers`, which it clears.
    ///
    /// # Errors
    /// Unless their number is a power of two from 4 to 262,144.
    borrowed['a] BorrowedExaLogLog<'a>, new(registers: &'a mut [u32]);

    /// An empty sketch with this many registers.
    ///
    /// # Errors
    /// Unless `registers` is a power of two from 4 to 262,144, and there is memory for them.
    heap[] HeapExaLogLog, new(registers: usize);
}

impl<const REGISTERS: usize, H: NativeScheme> ExaLogLog<REGISTERS, H> {
    /// An empty sketch that hashes with `scheme`.
    pub const fn with_scheme(scheme: H) -> Self {
        const { assert_inline_size(REGISTERS) };
        Self {
            registers: [0; REGISTERS],
            scheme,
        }
    }
}

impl<'a, H: NativeScheme> BorrowedExaLogLog<'a, H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(registers: &'a mut [u32], scheme: H) -> Result<Self> {
        check_size(registers.len())?;
        registers.fill(0);
        Ok(Self { registers, scheme })
    }
}

#[cfg(feature = "alloc")]
impl<H: NativeScheme> HeapExaLogLog<H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(registers: usize, scheme: H) -> Result<Self> {
        check_size(registers)?;
        let registers = crate::storage::zeroed(registers)?;
        Ok(Self { registers, scheme })
    }
}
