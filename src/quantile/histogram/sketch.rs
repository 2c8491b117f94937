//! The histogram, and what changes it.

use core::fmt;

use super::layout::Layout;
use crate::base::counter::Counter;
use crate::base::error::Result;
use crate::base::forms::from_iterator;
use crate::base::pane::pane;
use crate::base::simd;
use crate::storage::{Dimension, Storage, StorageMut};

/// Counts `u64` values in buckets that widen with the value. Use it through
/// [`Histogram`](super::Histogram) or the other aliases.
///
/// At precision `p`, each power of two has `2^p` buckets. Every quantile is then within
/// `2^-(p + 1)` of the true value, whatever the data, and values below `2^(p + 1)` are exact.
/// The default, 6, gives 0.79%; a minute then takes 5,328 bytes in microseconds, or 7,876 in
/// nanoseconds. A merge gives exactly the histogram of both streams together.
///
/// Values above [`highest`](Self::highest) are counted in the last bucket, so they keep every rank
/// right, and counters saturate. A quantile that is above the range, or that full counters leave in
/// doubt, has [bounds](Self::quantile_bounds) but no value. Only the queries that take or give an
/// `f64` use floating point.
///
/// ```
/// use sketchlet::{Error, Histogram, size};
///
/// let mut micros = Histogram::<{ size::histogram_buckets(60_000_000, 6) }>::new();
/// micros.extend(1..=1000);
/// micros.record(90_000_000);
/// assert_eq!(micros.quantile(0.1), Some(101));
/// assert_eq!(micros.quantile_ppm(990_000), Some(988)); // Truly 991.
/// assert_eq!((micros.count(), micros.out_of_range()), (1001, 1));
/// assert_eq!((micros.min(), micros.max()), (Ok(1), Err(Error::AboveRange)));
/// ```
///
/// The buckets are those of Tene's HdrHistogram. Masson, Rim and Lee, "DDSketch" (2019), analyse
/// the guarantee.
#[derive(Clone, PartialEq, Eq)]
#[repr(C)]
pub struct HistogramIn<S, P> {
    pub(crate) counters: S,
    pub(crate) precision: P,
}

impl<C: Counter, S: Storage<Cell = C>, P: Dimension> HistogramIn<S, P> {
    /// Each bucket's count, lowest values first. The last is of those out of range.
    #[inline]
    pub fn counters(&self) -> &[C] {
        self.counters.cells()
    }

    /// The number of bits after a value's leading one that choose its bucket.
    #[inline]
    pub fn precision(&self) -> usize {
        self.precision.get()
    }

    /// The largest value in range.
    pub fn highest(&self) -> u64 {
        self.layout().highest()
    }

    /// Whether any bucket has stopped counting. Most quantiles then have only bounds.
    #[must_use]
    pub fn is_saturated(&self) -> bool {
        self.counters().contains(&C::MAX)
    }

    /// Whether no value has been recorded.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    #[inline(always)]
    pub(crate) fn layout(&self) -> Layout {
        Layout::of(self.counters().len(), self.precision())
    }
}

impl<C: Counter, S: StorageMut<Cell = C>, P: Dimension> HistogramIn<S, P> {
    /// Counts `value` once.
    #[inline]
    pub fn record(&mut self, value: u64) {
        self.add(value, C::ONE);
    }

    /// Counts each of `values` once.
    #[inline]
    pub fn record_all(&mut self, values: &[u64]) {
        self.extend(values.iter().copied());
    }

    /// Counts `value` as often as `weight` says.
    #[inline]
    pub fn add(&mut self, value: u64, weight: C) {
        let bucket = self.layout().bucket(value);
        if let Some(count) = self.counters.cells_mut().get_mut(bucket) {
            count.increase(weight);
        }
    }

    /// Counts every value that `other` has counted.
    ///
    /// # Errors
    /// If the bucket counts or the precisions differ.
    pub fn merge(
        &mut self,
        other: &HistogramIn<impl Storage<Cell = C>, impl Dimension>,
    ) -> Result<()> {
        self.layout().ensure_same(other.layout())?;
        let pairs = self.counters.cells_mut().iter_mut().zip(other.counters());
        simd::dispatch(
            #[inline(always)]
            |_| pairs.for_each(|(count, &theirs)| *count = count.plus(theirs)),
        );
        Ok(())
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        bytemuck::fill_zeroes(self.counters.cells_mut());
    }
}

impl<C: Counter, S: StorageMut<Cell = C>, P: Dimension> Extend<u64> for HistogramIn<S, P> {
    #[inline]
    fn extend<I: IntoIterator<Item = u64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.record(value));
    }
}

from_iterator!([const N: usize, const P: usize, C: Counter] u64 => super::Histogram<N, P, C>);

impl<C: Counter, S: Storage<Cell = C>, P: Dimension> fmt::Debug for HistogramIn<S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Histogram")
            .field("highest", &self.highest())
            .field("precision", &self.precision())
            .field("count", &self.count())
            .field("out_of_range", &self.out_of_range())
            .finish()
    }
}

pane! {
    impl[C: Counter, S: StorageMut<Cell = C>, P: Dimension] HistogramIn<S, P> {
        fn check_alike(&self, other: &Self) -> Result<()> {
            self.layout().ensure_same(other.layout())
        }
    }
    inline[const N: usize, const P: usize, C: Counter] super::Histogram<N, P, C>
}
