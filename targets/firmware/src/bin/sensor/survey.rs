//! The sketches, and the frame that reports them.

use sketchlet::window::{ConstPane, Pane};
use sketchlet::{Error, HyperLogLog, Result, TopK, Window};

use crate::Address;

pub const PANE_SECONDS: u32 = 10 * 60;
const PANES: usize = 6;

/// The most that the radio sends at once.
pub const FRAME_LEN: usize = 200;
const TALKERS_REPORTED: usize = 6;

/// What was heard in some span of time.
struct Heard {
    devices: HyperLogLog<256>,
    talkers: TopK<Address, 1, u16>,
}

impl Pane for Heard {
    fn clear(&mut self) {
        self.devices.clear();
        self.talkers.clear();
    }

    fn merge(&mut self, other: &Self) -> Result<()> {
        self.devices.merge(&other.devices)?;
        self.talkers.merge(&other.talkers)
    }
}

impl ConstPane for Heard {
    const EMPTY: Self = Self {
        devices: HyperLogLog::new(),
        talkers: TopK::new(),
    };
}

/// Every sketch, including those that a report is put together in, so that none is on the stack.
pub struct Survey {
    window: Window<Heard, PANES, { PANE_SECONDS as u64 }, u32>,
    hour: Heard,
    folded: HyperLogLog<128>,
}

impl Survey {
    pub const fn new() -> Self {
        Self {
            window: Window::new(),
            hour: Heard::EMPTY,
            folded: HyperLogLog::new(),
        }
    }

    /// Fails for a sighting that is over an hour late, or that would fill a talker's counter.
    pub fn record(&mut self, second: u32, address: Address) -> Result<()> {
        // The clock is our own, so even an hour's silence is to be believed.
        self.window.resume(second);
        let pane = self.window.at(second)?;
        pane.devices.insert(address);
        pane.talkers.add(address, 1)
    }

    /// Writes the hour's devices and then its talkers, and returns the length.
    pub fn report(&mut self, second: u32, frame: &mut [u8; FRAME_LEN]) -> Result<usize> {
        self.hour.clear();
        self.window.view(second).merge_into(&mut self.hour)?;
        let Heard { devices, talkers } = &mut self.hour;
        if let Some(loudest) = talkers.ranked().next() {
            defmt::info!(
                "about {=u64} devices; the loudest: {}",
                devices.estimate(),
                loudest
            );
        }

        self.folded.clear();
        self.folded.merge_folded(devices)?;
        let len = self.folded.encode(frame)?;
        // Unusual registers can lengthen the first part, and the talkers then make room.
        for keep in (0..=TALKERS_REPORTED).rev() {
            talkers.truncate(keep);
            if let Ok(rest) = talkers.encode(&mut frame[len..]) {
                return Ok(len + rest);
            }
        }
        Err(Error::Full)
    }
}
