//! Each family's queries over the panes of a view. None of them copies or merges a pane.

use super::{Tick, View};
use crate::base::bounds::Bounds;
use crate::base::counter::Counter;
use crate::base::error::{Error, Result};
use crate::base::math::{descending_bits, from_descending_bits, quantile_rank};
use crate::bitmap::BitmapIn;
use crate::block_bloom::{Block, BlockBloomFilterIn, BlockScheme};
use crate::bloom::BloomFilterIn;
use crate::count_min::CountMinIn;
use crate::cuckoo::CuckooFilterIn;
use crate::exa_log_log::ExaLogLogIn;
use crate::hash::NativeScheme;
use crate::histogram::HistogramIn;
use crate::histogram::quantile::{Ppm, Quantile, Share};
use crate::hll::{HyperLogLogIn, RegisterScheme};
use crate::keys::fingerprint::{Fingerprint, SLOTS};
use crate::keys::key::Key;
use crate::keys::stored_key::StoredKey;
use crate::storage::{Dimension, Grid, Storage};
use crate::t_digest::{self, TDigestIn};
use crate::top_k::{self, TopKIn};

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

impl<S: Storage<Cell = u32>, H: NativeScheme, T: Tick> View<'_, ExaLogLogIn<S, H>, T> {
    /// The number of distinct keys, as the merged ExaLogLog would give it.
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

impl<C: Counter, S: Grid<Cell = C>, H: NativeScheme, T: Tick> View<'_, CountMinIn<S, H>, T> {
    /// At least the weight that `key` has been given, as the merged Count-Min would give it. It
    /// reads one counter a row in each pane.
    pub fn estimate(&self, key: impl Key<H>) -> C {
        let Some(newest) = self.iter().next() else {
            return C::ZERO;
        };
        let (layout, scheme) = (newest.layout(), newest.scheme());
        let mut panes = self.iter();
        if panes.any(|pane| pane.check_compatible(layout, scheme).is_err()) {
            // A pane was replaced, so cells do not line up. The panes' own estimates still add up.
            let estimates = self.iter().map(|pane| pane.estimate(&key));
            return estimates.fold(C::ZERO, C::plus);
        }
        let mut least = C::MAX;
        layout.for_each_cell(key.digest(scheme).bits(), |cell| {
            let counts = self.iter().filter_map(|pane| pane.counters().get(cell));
            least = counts.copied().fold(C::ZERO, C::plus).min(least);
        });
        least
    }

    /// The weight that the panes hold. It scans them.
    pub fn total(&self) -> u64 {
        self.sum(CountMinIn::total)
    }
}

impl<K, C, S, H, T> View<'_, TopKIn<S, H>, T>
where
    K: StoredKey,
    C: Counter,
    S: Storage<Cell = top_k::Bucket<K, C>>,
    H: NativeScheme,
    T: Tick,
{
    /// The range of `key`'s true weight. For the list of keys, rank the [`merged`](Self::merged) Top-K.
    pub fn bounds(&self, key: K::Ref<'_>) -> Bounds {
        let each = self.iter().map(|pane| pane.bounds(key));
        each.fold(Bounds::ZERO, Bounds::plus)
    }
}

impl<S: Storage<Cell = u8>, N: Dimension, H: NativeScheme, T: Tick>
    View<'_, BloomFilterIn<S, N, H>, T>
{
    /// Whether `key` may have been inserted. `false` is certain; the panes' false-positive rates add up.
    pub fn contains(&self, key: impl Key<H>) -> bool {
        self.iter().any(|pane| pane.contains(&key))
    }
}

impl<S: Storage<Cell = Block>, H: BlockScheme, T: Tick> View<'_, BlockBloomFilterIn<S, H>, T> {
    /// Whether `key` may have been inserted. `false` is certain; the panes' false-positive rates add up.
    pub fn contains(&self, key: impl Key<H>) -> bool {
        self.iter().any(|pane| pane.contains(&key))
    }
}

impl<F: Fingerprint, S: Storage<Cell = [F; SLOTS]>, H: NativeScheme, T: Tick>
    View<'_, CuckooFilterIn<S, H>, T>
{
    /// Whether `key` may be held. `false` is certain; the panes' false-positive rates add up.
    pub fn contains(&self, key: impl Key<H>) -> bool {
        self.iter().any(|pane| pane.contains(&key))
    }
}

impl<S: Storage<Cell = u8>, T: Tick> View<'_, BitmapIn<S>, T> {
    /// Whether the bit at `offset` is set in any pane. One past the capacity never is.
    pub fn contains(&self, offset: u64) -> bool {
        self.iter().any(|pane| pane.get(offset) == Ok(true))
    }
}

impl<C: Counter, S: Storage<Cell = C>, P: Dimension, T: Tick> View<'_, HistogramIn<S, P>, T> {
    /// The number of values recorded.
    pub fn count(&self) -> u64 {
        self.sum(HistogramIn::count)
    }

    /// As [`HistogramIn::rank`].
    pub fn rank(&self, value: u64) -> u64 {
        self.sum(|pane| pane.rank(value))
    }

    /// As [`HistogramIn::quantile`]. It is also `None` if a pane has been replaced with a histogram
    /// of another size.
    pub fn quantile(&self, q: f64) -> Option<u64> {
        self.try_quantile(q).ok()
    }

    /// As [`quantile`](Self::quantile), in parts per million and with no floating point.
    pub fn quantile_ppm(&self, ppm: u32) -> Option<u64> {
        self.try_quantile_ppm(ppm).ok()
    }

    /// As [`quantile`](Self::quantile), with the reason if there is no value.
    ///
    /// # Errors
    /// As [`HistogramIn::try_quantile`], and if a pane has been replaced with a histogram of another
    /// size.
    pub fn try_quantile(&self, q: f64) -> Result<u64> {
        self.value_at(q)
    }

    /// As [`try_quantile`](Self::try_quantile), in parts per million and with no floating point.
    pub fn try_quantile_ppm(&self, ppm: u32) -> Result<u64> {
        self.value_at(Ppm(ppm))
    }

    fn value_at(&self, share: impl Share) -> Result<u64> {
        let layout = self.iter().next().ok_or(Error::Empty)?.layout();
        self.iter()
            .try_for_each(|pane| layout.ensure_same(pane.layout()))?;
        let count_in = |bucket| {
            let each = self.iter().map(|pane| pane.count_in(bucket));
            each.fold(Bounds::ZERO, Bounds::plus)
        };
        Quantile::find(share, layout, count_in)?.value()
    }
}

impl<S: Storage<Cell = t_digest::Slot>, T: Tick> View<'_, TDigestIn<S>, T> {
    /// The number of values.
    pub fn count(&self) -> u64 {
        self.sum(TDigestIn::count)
    }

    /// As [`TDigestIn::rank`].
    pub fn rank(&self, value: f64) -> Option<u64> {
        (!value.is_nan()).then(|| self.sum(|pane| pane.rank(value).unwrap_or(0)))
    }

    /// As [`TDigestIn::quantile`]. It searches for the lowest value of that rank, which scans each
    /// pane up to 64 times, and avoids the error that merging would add.
    pub fn quantile(&self, q: f64) -> Option<f64> {
        let rank = quantile_rank(q, self.count())?;
        let (mut enough, mut lowest) = (descending_bits(f64::MAX), descending_bits(f64::MIN));
        while enough < lowest {
            let middle = enough + (lowest - enough).div_ceil(2);
            if self.rank(from_descending_bits(middle))? >= rank {
                enough = middle;
            } else {
                lowest = middle - 1;
            }
        }
        // The sum turns -0 into 0.
        Some(from_descending_bits(enough) + 0.0)
    }
}
