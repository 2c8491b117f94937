//! The rolling window.

use sketchlet::{CountMin, HeapWindow};
use sketchlet_fuzz::{Choices, attempt};

use crate::{Model, reload};

type Tally = CountMin<1, 1>;
type Tallies = HeapWindow<Tally, u16>;

/// A view counts exactly the events of its span. The model's clock does not wrap; the window's does.
pub struct Rolling {
    window: Tallies,
    latest: Option<i64>,
    events: Vec<i64>,
}

impl Rolling {
    /// The ticks before the latest that the window always has a pane for.
    fn reach(&self) -> i64 {
        ((self.window.panes() as u64 - 1) * self.window.pane_ticks()) as i64
    }
}

impl Model for Rolling {
    fn new(shape: usize) -> Self {
        let pane_ticks = [1, 7, 64, 4096][shape / 8 % 4];
        Self {
            window: Tallies::new(1 + shape % 8, pane_ticks, || Ok(Tally::new())).unwrap(),
            latest: None,
            events: Vec::new(),
        }
    }

    fn update(&mut self, choices: &mut Choices) {
        let step = i64::from(choices.any::<i16>() >> choices.below(16));
        let tick = self.latest.unwrap_or(0) + step;
        let length = self.reach() + self.window.pane_ticks() as i64;
        match self.latest {
            // The model is sure of its clock, and says so wherever the window might doubt it.
            Some(latest) if step <= length => self.window.resume(latest as u16),
            _ => self.window.resume(tick as u16),
        }
        let count = |window: &mut Tallies| Ok(window.at(tick as u16)?.add(0, 1));
        match attempt(&mut self.window, count) {
            Ok(_) => self.events.push(tick),
            Err(_) => assert!(-step > self.reach()),
        }
        self.latest = self.latest.max(Some(tick));

        // A stray changes no answer.
        let latest = self.window.latest().unwrap();
        let ahead = choices.any::<i16>();
        if i64::from(ahead) > length {
            self.window.resume(latest);
            let stray = self.window.at(latest.wrapping_add_signed(ahead));
            _ = stray.map(|pane| pane.add(0, 1));
            self.window.resume(latest);
        }
    }

    fn clear(&mut self) {
        self.window.clear();
        self.latest = None;
        self.events.clear();
    }

    fn check(&mut self, choices: &mut Choices) {
        reload(&mut self.window, Tallies::to_bytes, |window, bytes| {
            window.decode_from(bytes, &mut Tally::new())
        });
        let now = self.latest.unwrap_or(0) + (choices.number() % (1 << 15)) as i64;
        let since = |first| self.events.iter().filter(|&&tick| tick >= first).count() as u64;
        let whole = self.window.view(now as u16);
        assert!(whole.total() >= since(now - self.reach()));
        for view in [whole, whole.last(choices.number())] {
            assert_eq!(view.span().last, now as u16);
            assert_eq!(view.total(), since(now + 1 - view.span().ticks() as i64));
        }
    }
}
