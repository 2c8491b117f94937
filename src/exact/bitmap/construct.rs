//! The three forms, and how each is built.

use super::BitmapIn;
use super::layout::{assert_inline_size, check_size};
use crate::base::error::Result;
use crate::storage::Storage;

/// A bitmap of `BYTES` bytes, and so of eight times as many bits, inline. The methods are on
/// [`BitmapIn`].
///
/// [`size::bitmap_bytes`](crate::size::bitmap_bytes) converts from bits. Zero bytes do not compile:
///
/// ```compile_fail,E0080
/// let visitors = sketchlet::Bitmap::<0>::new();
/// ```
pub type Bitmap<const BYTES: usize> = BitmapIn<[u8; BYTES]>;

/// A bitmap in the caller's bytes. The methods are on [`BitmapIn`].
pub type BorrowedBitmap<'a> = BitmapIn<&'a mut [u8]>;

/// A bitmap on the heap, sized at run time. The methods are on [`BitmapIn`].
#[cfg(feature = "alloc")]
pub type HeapBitmap = BitmapIn<alloc::boxed::Box<[u8]>>;

impl<S: Storage<Cell = u8>> BitmapIn<S> {
    /// The bitmap that `bytes` already are, without a copy. Over a `&[u8]` it is read-only.
    ///
    /// ```
    /// let reply: &[u8] = b"foobar";
    /// assert_eq!(sketchlet::bitmap::BitmapIn::from_bytes(reply)?.count(), 26);
    /// # Ok::<(), sketchlet::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless their number is from 1 to under 2 GiB.
    pub fn from_bytes(bytes: S) -> Result<Self> {
        check_size(bytes.cells().len())?;
        Ok(Self { bytes })
    }
}

impl<const BYTES: usize> Bitmap<BYTES> {
    /// A bitmap with no bit set.
    pub const fn new() -> Self {
        const { assert_inline_size(BYTES) };
        Self { bytes: [0; BYTES] }
    }
}

impl<const BYTES: usize> Default for Bitmap<BYTES> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> BorrowedBitmap<'a> {
    /// A bitmap in `bytes`, which it clears.
    ///
    /// # Errors
    /// Unless their number is from 1 to under 2 GiB.
    pub fn new(bytes: &'a mut [u8]) -> Result<Self> {
        let mut bitmap = Self::from_bytes(bytes)?;
        bitmap.clear();
        Ok(bitmap)
    }
}

#[cfg(feature = "alloc")]
impl HeapBitmap {
    /// A bitmap of `bytes` bytes with no bit set.
    ///
    /// # Errors
    /// Unless `bytes` is from 1 to under 2 GiB, and there is memory.
    pub fn new(bytes: usize) -> Result<Self> {
        check_size(bytes)?;
        crate::storage::zeroed(bytes).map(|bytes| Self { bytes })
    }
}
