//! The shared ExaLogLog.

#[cfg(feature = "alloc")]
use alloc::boxed::Box;
use core::fmt;

use super::cell::{Atomic, AtomicCell};
use super::{batch, sweep};
use crate::base::error::Result;
use crate::exa_log_log::construct::{assert_inline_size, check_size};
use crate::exa_log_log::estimate::Tally;
use crate::exa_log_log::register::{index, union, updated};
use crate::exa_log_log::{ExaLogLog, ExaLogLogIn};
use crate::hash::{ConstScheme, NativeScheme, Standard};
use crate::keys::key::Key;
use crate::storage::{Storage, StorageMut};

/// An [ExaLogLog](ExaLogLogIn) that threads and interrupts feed through `&self`. Use it through
/// [`AtomicExaLogLog`] or the other aliases.
///
/// Its memory and its error are the plain sketch's, and once writers finish, so are its registers.
/// An insert writes one register, and only if the key tells it something new.
///
/// ```
/// use sketchlet::AtomicExaLogLog;
///
/// static DEVICES: AtomicExaLogLog<256> = AtomicExaLogLog::new();
///
/// std::thread::scope(|scope| {
///     scope.spawn(|| DEVICES.insert_all(&["door", "lamp"]));
///     scope.spawn(|| DEVICES.insert("door"));
/// });
/// assert_eq!(DEVICES.estimate(), 2);
/// ```
#[repr(C)]
pub struct AtomicExaLogLogIn<S, H = Standard> {
    pub(super) registers: S,
    pub(super) scheme: H,
}

/// A shared [`ExaLogLog`] of `REGISTERS` four-byte registers, inline. The methods are on
/// [`AtomicExaLogLogIn`].
///
/// ```compile_fail,E0080
/// let devices = sketchlet::AtomicExaLogLog::<8>::new(); // Write 256.
/// ```
pub type AtomicExaLogLog<const REGISTERS: usize, H = Standard> =
    AtomicExaLogLogIn<[AtomicCell<u32>; REGISTERS], H>;

/// A shared ExaLogLog in the caller's cells. The methods are on [`AtomicExaLogLogIn`].
pub type BorrowedAtomicExaLogLog<'a, H = Standard> = AtomicExaLogLogIn<&'a [AtomicCell<u32>], H>;

/// A shared ExaLogLog on the heap, sized at run time. The methods are on [`AtomicExaLogLogIn`].
#[cfg(feature = "alloc")]
pub type HeapAtomicExaLogLog<H = Standard> = AtomicExaLogLogIn<Box<[AtomicCell<u32>]>, H>;

impl<S: Storage<Cell: Atomic<Value = u32>>, H: NativeScheme> AtomicExaLogLogIn<S, H> {
    /// Counts `key`, unless it has been counted.
    #[inline]
    pub fn insert(&self, key: impl Key<H>) {
        self.record(key.digest(&self.scheme).bits());
    }

    /// Inserts each of `keys`, hashing them in vectors where the CPU has them.
    pub fn insert_all<K: Key<H>>(&self, keys: &[K]) {
        batch::for_each_digest(keys, &self.scheme, |_| {}, |_, digest| self.record(digest));
    }

    #[inline(always)]
    fn record(&self, digest: u64) {
        let registers = self.registers.cells();
        if let Some(register) = registers.get(index(digest, registers.len())) {
            register.apply(|old| updated(old, digest));
        }
    }

    /// The number of distinct keys, by a scan that writers need not pause for. For bounds, ask a
    /// snapshot.
    pub fn estimate(&self) -> u64 {
        Tally::of(sweep::values(self.registers.cells())).estimate()
    }

    /// Whether no key has been inserted.
    pub fn is_empty(&self) -> bool {
        sweep::is_empty(self.registers.cells())
    }

    /// The hash scheme.
    pub fn scheme(&self) -> &H {
        &self.scheme
    }

    /// Counts every key that the plain sketch `other` has counted.
    ///
    /// # Errors
    /// If the seeds or the register counts differ.
    pub fn merge(&self, other: &ExaLogLogIn<impl Storage<Cell = u32>, H>) -> Result<()> {
        sweep::merge(self.cells_like(other)?, other.registers(), union);
        Ok(())
    }

    /// Overwrites `target` with a [copy](super#reading-while-others-write) of this sketch.
    ///
    /// # Errors
    /// As [`merge`](Self::merge).
    pub fn snapshot_into(
        &self,
        target: &mut ExaLogLogIn<impl StorageMut<Cell = u32>, H>,
    ) -> Result<()> {
        sweep::copy(self.cells_like(target)?, target.registers.cells_mut());
        Ok(())
    }

    /// [Moves](super#draining) every key to `target`, on top of what that holds. A key inserted
    /// meanwhile is moved or stays; none is lost.
    ///
    /// # Errors
    /// As [`merge`](Self::merge).
    pub fn drain_into(
        &self,
        target: &mut ExaLogLogIn<impl StorageMut<Cell = u32>, H>,
    ) -> Result<()> {
        let cells = self.cells_like(target)?;
        sweep::drain(cells, target.registers.cells_mut(), union);
        Ok(())
    }

    /// Forgets every key. One inserted meanwhile may stay.
    pub fn clear(&self) {
        sweep::clear(self.registers.cells());
    }

    /// The registers, if they mean the same as those of `plain`.
    fn cells_like(&self, plain: &ExaLogLogIn<impl Storage<Cell = u32>, H>) -> Result<&[S::Cell]> {
        let cells = self.registers.cells();
        plain.check_compatible(cells.len(), &self.scheme)?;
        Ok(cells)
    }
}

impl<S: Storage, H> fmt::Debug for AtomicExaLogLogIn<S, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AtomicExaLogLog")
            .field("registers", &self.registers.cells().len())
            .finish_non_exhaustive()
    }
}

impl<const REGISTERS: usize, H: NativeScheme> AtomicExaLogLog<REGISTERS, H> {
    /// An empty sketch.
    pub const fn new() -> Self
    where
        H: ConstScheme,
    {
        Self::with_scheme(H::VALUE)
    }

    /// An empty sketch that hashes with `scheme`.
    pub const fn with_scheme(scheme: H) -> Self {
        const { assert_inline_size(REGISTERS) };
        let registers = [const { AtomicCell::new() }; REGISTERS];
        Self { registers, scheme }
    }

    /// A plain copy, on the stack. [`snapshot_into`](Self::snapshot_into) works in place.
    pub fn snapshot(&self) -> ExaLogLog<REGISTERS, H> {
        let mut plain = ExaLogLog::with_scheme(self.scheme);
        sweep::copy(&self.registers, &mut plain.registers);
        plain
    }
}

impl<const REGISTERS: usize, H: NativeScheme + ConstScheme> Default
    for AtomicExaLogLog<REGISTERS, H>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> BorrowedAtomicExaLogLog<'a> {
    /// An empty sketch in `registers`, which it clears.
    ///
    /// # Errors
    /// Unless their number is a power of two from 4 to 262,144.
    pub fn new(registers: &'a mut [AtomicCell<u32>]) -> Result<Self> {
        Self::with_scheme(registers, Standard)
    }
}

impl<'a, H: NativeScheme> BorrowedAtomicExaLogLog<'a, H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(registers: &'a mut [AtomicCell<u32>], scheme: H) -> Result<Self> {
        check_size(registers.len())?;
        sweep::clear(registers);
        Ok(Self { registers, scheme })
    }
}

#[cfg(feature = "alloc")]
impl HeapAtomicExaLogLog {
    /// An empty sketch with this many registers.
    ///
    /// # Errors
    /// Unless `registers` is a power of two from 4 to 262,144, and there is memory for them.
    pub fn new(registers: usize) -> Result<Self> {
        Self::with_scheme(registers, Standard)
    }
}

#[cfg(feature = "alloc")]
impl<H: NativeScheme> HeapAtomicExaLogLog<H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(registers: usize, scheme: H) -> Result<Self> {
        check_size(registers)?;
        let registers = crate::storage::filled(registers, AtomicCell::new)?;
        Ok(Self { registers, scheme })
    }

    /// A plain copy.
    ///
    /// # Errors
    /// If there is no memory for it.
    pub fn snapshot(&self) -> Result<crate::HeapExaLogLog<H>> {
        let mut plain = crate::HeapExaLogLog::with_scheme(self.registers.len(), self.scheme)?;
        self.snapshot_into(&mut plain).map(|()| plain)
    }
}
