//! The inline forms, which can be built in a constant.

use super::Running;
use crate::exa_log_log::ExaLogLog;
use crate::hash::{ConstScheme, NativeScheme, Standard};
use crate::hll::{HyperLogLog, RegisterScheme};

/// A [`HyperLogLog`] with a running estimate. The methods are on [`Running`].
pub type RunningHyperLogLog<const REGISTERS: usize, H = Standard> =
    Running<HyperLogLog<REGISTERS, H>>;

/// An [`ExaLogLog`] with a running estimate. The methods are on [`Running`].
pub type RunningExaLogLog<const REGISTERS: usize, H = Standard> = Running<ExaLogLog<REGISTERS, H>>;

impl<const REGISTERS: usize, H: RegisterScheme + ConstScheme> RunningHyperLogLog<REGISTERS, H> {
    /// An empty sketch.
    pub const fn new() -> Self {
        Self::with_scheme(H::VALUE)
    }
}

impl<const REGISTERS: usize, H: RegisterScheme> RunningHyperLogLog<REGISTERS, H> {
    /// An empty sketch that hashes with `scheme`.
    pub const fn with_scheme(scheme: H) -> Self {
        Self::starting(HyperLogLog::with_scheme(scheme))
    }
}

impl<const REGISTERS: usize, H: NativeScheme + ConstScheme> RunningExaLogLog<REGISTERS, H> {
    /// An empty sketch.
    pub const fn new() -> Self {
        Self::with_scheme(H::VALUE)
    }
}

impl<const REGISTERS: usize, H: NativeScheme> RunningExaLogLog<REGISTERS, H> {
    /// An empty sketch that hashes with `scheme`.
    pub const fn with_scheme(scheme: H) -> Self {
        Self::starting(ExaLogLog::with_scheme(scheme))
    }
}

impl<T: super::DistinctCounter + Default> Default for Running<T> {
    fn default() -> Self {
        Self::starting(T::default())
    }
}
