//! One cell, as pure functions: a window's number, what was spent in it, and in the one before.
//!
//! All three share a word, so a cell rotates in the same compare-and-swap that charges it. No
//! thread ever sweeps the cells, and no charge can fall between a clear and a switch.

use super::Quota;

const COUNT_BITS: u32 = 20;
/// A count that gets here stays here until it rotates out.
const SATURATED: u32 = (1 << COUNT_BITS) - 1;
/// Windows are numbered modulo 2^24.
const NUMBER_MASK: u32 = (1 << (u64::BITS - 2 * COUNT_BITS)) - 1;
/// A cell up to this many windows ahead of a request means that the request is late. Any further,
/// and the cell is left from before the numbers wrapped or the clock restarted.
const MAX_LEAD: u32 = 1024;

/// A time, placed among the windows. Costs are compared as *loads*, which are costs times the
/// window's length, so that a fading count needs neither division nor rounding.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    number: u32,
    /// The ticks left in this window, from 1 to `length`.
    left: u64,
    length: u64,
}

impl Moment {
    #[inline(always)]
    pub(super) fn new(now: u64, quota: Quota) -> Self {
        let length = quota.window.max(1);
        Self {
            number: (now / length) as u32 & NUMBER_MASK,
            left: length - now % length,
            length,
        }
    }

    #[inline(always)]
    pub(super) fn load_of(self, cost: u32) -> u64 {
        u64::from(cost) * self.length
    }

    /// Rounds up.
    #[inline(always)]
    pub(super) fn cost_of(self, load: u64) -> u32 {
        load.div_ceil(self.length.max(1)) as u32
    }
}

/// A cell, rotated so that it is not behind the moment that it was read at.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    at: Moment,
    /// How many windows the cell is ahead of that moment.
    lead: u32,
    previous: u32,
    current: u32,
}

impl Tally {
    #[inline(always)]
    pub(super) fn read(word: u64, at: Moment) -> Self {
        let number = (word >> (2 * COUNT_BITS)) as u32;
        let previous = (word >> COUNT_BITS) as u32 & SATURATED;
        let current = word as u32 & SATURATED;
        let (lead, previous, current) = match number.wrapping_sub(at.number) & NUMBER_MASK {
            lead @ 0..=MAX_LEAD if previous | current != 0 => (lead, previous, current),
            NUMBER_MASK => (0, current, 0),
            _ => (0, 0, 0),
        };
        Self {
            at,
            lead,
            previous,
            current,
        }
    }

    #[inline(always)]
    pub(super) fn word(self) -> u64 {
        let number = u64::from((self.at.number + self.lead) & NUMBER_MASK);
        (number << COUNT_BITS | u64::from(self.previous)) << COUNT_BITS | u64::from(self.current)
    }

    /// The current count, and as much of the previous one as the sliding window still overlaps.
    #[inline(always)]
    pub(super) fn load(self) -> u64 {
        self.at.load_of(self.current) + u64::from(self.previous) * self.overlap()
    }

    /// A late request is judged as at the start of the cell's window.
    #[inline(always)]
    fn overlap(self) -> u64 {
        if self.lead == 0 {
            self.at.left
        } else {
            self.at.length
        }
    }

    /// Charges the request's own window, or the newest if the cell no longer has that.
    #[inline(always)]
    pub(super) fn charged(mut self, cost: u32) -> Self {
        let count = match self.lead {
            1 => &mut self.previous,
            _ => &mut self.current,
        };
        *count = (*count + cost).min(SATURATED);
        self
    }

    /// Undoes [`charged`](Self::charged), if the count that was charged can still be told.
    pub(super) fn refunded(mut self, cost: u32) -> Option<Self> {
        let count = match self.lead {
            0 => &mut self.current,
            1 => &mut self.previous,
            _ => return None,
        };
        *count = count.checked_sub(cost).filter(|_| *count != SATURATED)?;
        Some(self)
    }

    /// The ticks until the load has faded to `room`, which it is above.
    pub(super) fn wait(self, room: u32) -> u64 {
        let Moment { left, length, .. } = self.at;
        let to_end_of_window = u64::from(self.lead) * length + left;
        // The greatest overlap at which `count` weighs no more than `room`.
        let overlap = |room, count: u32| self.at.load_of(room) / u64::from(count.max(1));
        match room.checked_sub(self.current) {
            Some(room) => to_end_of_window - overlap(room, self.previous),
            None => to_end_of_window + length - overlap(room, self.current),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cell `word` as a caller at the start of `window` sees it.
    fn seen(word: u64, window: u64) -> Tally {
        Tally::read(word, Moment::new(10 * window, Quota::new(100, 10)))
    }

    fn counts(word: u64, window: u64) -> (u32, u32) {
        (seen(word, window).previous, seen(word, window).current)
    }

    #[test]
    fn a_charge_and_its_refund_go_to_the_callers_window() {
        let word = seen(0, 5).charged(7).word();
        for (window, after) in [(5, (0, 10)), (4, (3, 7))] {
            let charged = seen(word, window).charged(3);
            assert_eq!(counts(charged.word(), 5), after);
            assert_eq!(charged.refunded(3).map(Tally::word), Some(word));
        }
    }

    #[test]
    fn a_saturated_count_or_a_very_late_caller_gets_no_refund() {
        assert!(seen(0, 5).charged(SATURATED).refunded(1).is_none());
        assert!(seen(seen(0, 5).charged(7).word(), 3).refunded(1).is_none());
    }

    #[test]
    fn an_unused_cell_is_not_ahead_of_the_windows_before_the_wrap() {
        let window = u64::from(NUMBER_MASK) - 3;
        assert_eq!(
            counts(seen(0, window).charged(7).word(), window + 1),
            (7, 0)
        );
    }
}
