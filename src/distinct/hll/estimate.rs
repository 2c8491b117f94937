//! From registers to a count: Ertl's improved estimator, on sums that are exact integers, so that
//! every back end and every CPU gives one answer.

use core::marker::PhantomData;

use super::size::HLL_ERROR_FACTOR;
use super::{HyperLogLogIn, RegisterScheme};
use crate::base::bounds::{Bounds, Confidence};
use crate::base::error::Result;
use crate::base::simd::{self, Isa, registers::WINDOW};
use crate::storage::Storage;
use crate::window::{Tick, View};

/// The registers that a union holds on the stack at a time.
const UNION_CHUNK: usize = if simd::AVAILABLE { 2048 } else { 128 };

impl<S: Storage<Cell = u8>, H: RegisterScheme> HyperLogLogIn<S, H> {
    /// The number of distinct keys. It scans the registers; nothing is cached.
    #[must_use]
    pub fn estimate(&self) -> u64 {
        libm::round(self.tally().estimate()) as u64
    }

    /// The range in which the true number lies.
    pub fn bounds(&self, confidence: Confidence) -> Bounds {
        let tally = self.tally();
        let Bounds { lower, upper } =
            Bounds::around(tally.estimate(), self.relative_error(), confidence);
        // Each register in use took a key of its own.
        let lower = lower.max(u64::from(tally.registers - tally.zeros));
        Bounds {
            lower,
            upper: upper.max(lower),
        }
    }

    /// The standard error of an estimate as a share of the count, `1.04 / sqrt(registers)`.
    pub fn relative_error(&self) -> f64 {
        HLL_ERROR_FACTOR / libm::sqrt(self.registers().len() as f64)
    }

    /// The estimate that merging `others` into this sketch would give, with none of them changed.
    ///
    /// ```
    /// use sketchlet::HyperLogLog;
    ///
    /// let [mut monday, mut tuesday] = [const { HyperLogLog::<1024>::new() }; 2];
    /// monday.insert_all(&["ann", "bob"]);
    /// tuesday.insert_all(&["bob", "eve"]);
    /// assert_eq!(monday.estimate_union([&tuesday])?, 3);
    /// # Ok::<(), sketchlet::Error>(())
    /// ```
    ///
    /// # Errors
    /// If any of them differs from this one in seed or register count.
    pub fn estimate_union<'a, T: Storage<Cell = u8> + 'a>(
        &self,
        others: impl IntoIterator<Item = &'a HyperLogLogIn<T, H>, IntoIter: Clone>,
    ) -> Result<u64>
    where
        H: 'a,
    {
        let others = others.into_iter();
        for other in others.clone() {
            self.check_compatible(other.registers().len(), &other.scheme)?;
        }
        let mut tally = Tally::<H>::new();
        simd::dispatch(
            #[inline(always)]
            |isa| {
                for (number, own) in self.registers().chunks(UNION_CHUNK).enumerate() {
                    let mut union = [0; UNION_CHUNK];
                    isa.max_into(&mut union, own);
                    for other in others.clone() {
                        let theirs = other.registers().get(number * UNION_CHUNK..);
                        isa.max_into(&mut union, theirs.unwrap_or_default());
                    }
                    tally.scan(isa, union.get(..own.len()).unwrap_or_default());
                }
            },
        );
        Ok(libm::round(tally.estimate()) as u64)
    }

    fn tally(&self) -> Tally<H> {
        let mut tally = Tally::new();
        simd::dispatch(
            #[inline(always)]
            |isa| tally.scan(isa, self.registers()),
        );
        tally
    }
}

impl<S: Storage<Cell = u8>, H: RegisterScheme, T: Tick> View<'_, HyperLogLogIn<S, H>, T> {
    /// The number of distinct keys, as the merged HyperLogLog would give it.
    ///
    /// # Errors
    /// If a pane has been replaced with a sketch of another size or seed.
    pub fn estimate(&self) -> Result<u64> {
        let mut panes = self.iter();
        panes
            .next()
            .map_or(Ok(0), |newest| newest.estimate_union(panes))
    }
}

/// All that the estimator needs to know of the registers.
pub(crate) struct Tally<H> {
    registers: u32,
    zeros: u32,
    saturated: u32,
    /// The sum of `2^(SCALE - rank)` over the registers that are not saturated.
    powers: u128,
    scheme: PhantomData<H>,
}

const SCALE: u8 = 64;

impl<H: RegisterScheme> Tally<H> {
    pub(crate) const fn new() -> Self {
        Self {
            registers: 0,
            zeros: 0,
            saturated: 0,
            powers: 0,
            scheme: PhantomData,
        }
    }

    /// Adds some registers. A sketch may be scanned in pieces.
    #[inline(always)]
    pub(crate) fn scan(&mut self, isa: Isa, registers: &[u8]) {
        self.registers += registers.len() as u32;
        // The window stays below saturation, so that saturated registers come back as outliers.
        let base = isa.smallest(registers).min(H::MAX_RANK - WINDOW);
        if base == 0 {
            self.zeros += isa.count_zeros(registers);
        }
        let window = isa.sum_powers(
            registers,
            base,
            #[inline(always)]
            |rank| {
                if rank >= H::MAX_RANK {
                    self.saturated += 1;
                } else {
                    self.powers += 1 << (SCALE - rank);
                }
            },
        );
        self.powers += u128::from(window) << (SCALE - base - (WINDOW - 1));
    }

    pub(crate) fn estimate(&self) -> f64 {
        const ALPHA: f64 = 0.5 / core::f64::consts::LN_2;
        if self.zeros == self.registers {
            return 0.0;
        }
        let m = f64::from(self.registers);
        let empty_share = f64::from(self.zeros) / m;
        let in_use = self.powers - (u128::from(self.zeros) << SCALE);
        let sum = m * sigma(empty_share)
            + in_use as f64 / (1u128 << SCALE) as f64
            + m * tau(1.0 - f64::from(self.saturated) / m) / (1u64 << (H::MAX_RANK - 1)) as f64;
        // The first-order bias runs from 0.5 / m in an empty sketch, where the estimator is linear
        // counting, to Flajolet's 1.079 / m in a full one. It is 3% at 32 registers.
        let bias = if H::CORRECTS_BIAS {
            (1.079 - 0.579 * libm::sqrt(empty_share)) / m
        } else {
            0.0
        };
        ALPHA * m * m / sum / (1.0 + bias)
    }
}

/// Ertl's correction for empty registers, for `x` below 1.
fn sigma(mut x: f64) -> f64 {
    let (mut sum, mut weight) = (x, 1.0);
    loop {
        x *= x;
        let next = sum + x * weight;
        if next == sum {
            return sum;
        }
        sum = next;
        weight += weight;
    }
}

/// Ertl's correction for saturated registers.
fn tau(mut x: f64) -> f64 {
    if x == 0.0 || x == 1.0 {
        return 0.0;
    }
    let (mut sum, mut weight) = (1.0 - x, 1.0);
    loop {
        x = libm::sqrt(x);
        weight *= 0.5;
        let next = sum - (1.0 - x) * (1.0 - x) * weight;
        if next == sum {
            return sum / 3.0;
        }
        sum = next;
    }
}
