//! The three forms, and how each is built.

use super::HistogramIn;
use super::layout::Layout;
use crate::base::counter::Counter;
use crate::base::error::Result;
use crate::storage::Const;

/// A histogram of `BUCKETS` counters, inline. The methods are on [`HistogramIn`].
///
/// [`size`](crate::size) finds `PRECISION`, from 1 to 16, from an error target, and `BUCKETS` from
/// the highest value. That value in place of `BUCKETS` does not compile:
///
/// ```compile_fail,E0080
/// let millis = sketchlet::Histogram::<60_000>::new();
/// ```
pub type Histogram<const BUCKETS: usize, const PRECISION: usize = 6, C = u32> =
    HistogramIn<[C; BUCKETS], Const<PRECISION>>;

/// A histogram in the caller's counters. The methods are on [`HistogramIn`].
pub type BorrowedHistogram<'a, C = u32> = HistogramIn<&'a mut [C], usize>;

/// A histogram on the heap, sized at run time. The methods are on [`HistogramIn`].
#[cfg(feature = "alloc")]
pub type HeapHistogram<C = u32> = HistogramIn<alloc::boxed::Box<[C]>, usize>;

impl<const BUCKETS: usize, const PRECISION: usize, C: Counter> Histogram<BUCKETS, PRECISION, C> {
    /// An empty histogram.
    pub const fn new() -> Self {
        const { Layout::assert_inline_size(BUCKETS, PRECISION) };
        Self {
            counters: [C::ZERO; BUCKETS],
            precision: Const,
        }
    }
}

impl<const BUCKETS: usize, const PRECISION: usize, C: Counter> Default
    for Histogram<BUCKETS, PRECISION, C>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, C: Counter> BorrowedHistogram<'a, C> {
    /// An empty histogram in `counters`, which it clears.
    ///
    /// # Errors
    /// Unless `precision` is from 1 to 16, and the number of counters is one that
    /// [`histogram_buckets`](crate::size::histogram_buckets) can give for it.
    pub fn new(counters: &'a mut [C], precision: usize) -> Result<Self> {
        Layout::new(counters.len(), precision)?;
        bytemuck::fill_zeroes(counters);
        Ok(Self {
            counters,
            precision,
        })
    }
}

#[cfg(feature = "alloc")]
impl<C: Counter> HeapHistogram<C> {
    /// An empty histogram of this many buckets.
    ///
    /// # Errors
    /// Unless `precision` is from 1 to 16, `buckets` is a number that
    /// [`histogram_buckets`](crate::size::histogram_buckets) can give for it, and there is memory.
    pub fn new(buckets: usize, precision: usize) -> Result<Self> {
        Layout::new(buckets, precision)?;
        Ok(Self {
            counters: crate::storage::zeroed(buckets)?,
            precision,
        })
    }

    /// An empty histogram for values from 0 to `highest`, with at most this relative error.
    ///
    /// # Errors
    /// Unless `error` is at least 2^-17 and below 1, and there is memory.
    pub fn with_range(highest: u64, error: f64) -> Result<Self> {
        let layout = Layout::covering(highest, error)?;
        Self::new(layout.buckets, layout.precision as usize)
    }
}
