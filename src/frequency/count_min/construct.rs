//! The three forms, and how each is built.

use super::CountMinIn;
use super::layout::Layout;
use crate::base::counter::Counter;
use crate::base::error::Result;
use crate::base::forms::constructors;
use crate::hash::{ConstScheme, NativeScheme, Standard};
use crate::storage::{InlineGrid, SizedGrid};

/// A Count-Min sketch of `DEPTH` rows of `WIDTH` counters, inline. The methods are on
/// [`CountMinIn`].
///
/// `WIDTH` is any number up to 2^28, and `DEPTH` up to 32; [`size`](crate::size) finds them from
/// an error target. Swapped, they do not compile:
///
/// ```compile_fail,E0080
/// let hits = sketchlet::CountMin::<4, 4096>::new();
/// ```
pub type CountMin<const WIDTH: usize, const DEPTH: usize, C = u32, H = Standard> =
    CountMinIn<InlineGrid<C, WIDTH, DEPTH>, H>;

/// A Count-Min sketch in the caller's counters. The methods are on [`CountMinIn`].
pub type BorrowedCountMin<'a, C = u32, H = Standard> = CountMinIn<SizedGrid<&'a mut [C]>, H>;

/// A Count-Min sketch on the heap, sized at run time. The methods are on [`CountMinIn`].
#[cfg(feature = "alloc")]
pub type HeapCountMin<C = u32, H = Standard> = CountMinIn<SizedGrid<alloc::boxed::Box<[C]>>, H>;

constructors! {
    inline[const WIDTH: usize, const DEPTH: usize, C: Counter, H: NativeScheme + ConstScheme]
        CountMin<WIDTH, DEPTH, C, H>;

    /// An empty sketch in `counters`, which it clears and divides into `depth` rows.
    ///
    /// # Errors
    /// Unless that gives 1 to 32 equal rows of 1 to 2^28 counters.
    borrowed['a, C: Counter] BorrowedCountMin<'a, C>, new(counters: &'a mut [C], depth: usize);

    /// An empty sketch of `depth` rows of `width` counters.
    ///
    /// # Errors
    /// Unless `width` is from 1 to 2^28, `depth` is from 1 to 32, and there is memory for them.
    heap[C: Counter] HeapCountMin<C>, new(width: usize, depth: usize);
}

impl<const WIDTH: usize, const DEPTH: usize, C: Counter, H: NativeScheme>
    CountMin<WIDTH, DEPTH, C, H>
{
    /// An empty sketch that hashes with `scheme`.
    pub const fn with_scheme(scheme: H) -> Self {
        const { Layout::assert_inline_size(WIDTH, DEPTH) };
        Self {
            grid: InlineGrid([[C::ZERO; WIDTH]; DEPTH]),
            scheme,
        }
    }
}

impl<'a, C: Counter, H: NativeScheme> BorrowedCountMin<'a, C, H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(counters: &'a mut [C], depth: usize, scheme: H) -> Result<Self> {
        let layout = Layout::dividing(counters.len(), depth)?;
        bytemuck::fill_zeroes(counters);
        let grid = layout.grid(counters);
        Ok(Self { grid, scheme })
    }
}

#[cfg(feature = "alloc")]
impl<C: Counter, H: NativeScheme> HeapCountMin<C, H> {
    /// As `new`, hashing with `scheme`.
    pub fn with_scheme(width: usize, depth: usize, scheme: H) -> Result<Self> {
        let layout = Layout::new(width, depth)?;
        let grid = layout.grid(crate::storage::zeroed(layout.cells())?);
        Ok(Self { grid, scheme })
    }
}
