//! Encoding and decoding: a record of the clock, and then each pane's own encoding.

use super::clock::{Clock, Layout};
use super::state::State;
use super::timeline::{Rival, Standing, Timeline};
use super::{EncodablePane, PaneTicks, Tick, WindowIn};
use crate::base::error::{Error, Result, ensure, ensure_same};
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Encode, Family, Header, Identity, Reader, Writer};

const IDENTITY: Identity = Identity::unhashed(Family::Window);

impl<P: EncodablePane, S: Storage<Cell = P>, L: PaneTicks, T: Tick> WindowIn<S, L, T> {
    /// Writes the whole window at the start of `buffer`, so that it can outlive a restart, and
    /// returns the length. To send an answer, encode the [`merged`](super::View::merged) sketch.
    ///
    /// # Errors
    /// If `buffer` is shorter than [`encoded_len`](Self::encoded_len).
    pub fn encode(&self, buffer: &mut [u8]) -> Result<usize> {
        let needed = self.encoded_len();
        ensure(needed <= buffer.len(), Error::BufferTooSmall { needed })?;
        let mut len = wire::encode(&self.record(), buffer)?;
        for pane in self.stored_panes() {
            len += pane.encode(buffer.get_mut(len..).unwrap_or_default())?;
        }
        Ok(len)
    }

    /// The length that [`encode`](Self::encode) would write now.
    pub fn encoded_len(&self) -> usize {
        let panes = self.stored_panes().map(P::encoded_len);
        panes.fold(wire::encoded_len(&self.record()), usize::saturating_add)
    }

    /// The encoding, in a new vector.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> alloc::vec::Vec<u8> {
        let mut bytes = alloc::vec![0; self.encoded_len()];
        let written = self.encode(&mut bytes);
        debug_assert_eq!(written, Ok(bytes.len()));
        bytes
    }

    fn record(&self) -> Record {
        Record::of(&self.timeline())
    }
}

impl<P: EncodablePane, S: StorageMut<Cell = P>, L: PaneTicks, T: Tick> WindowIn<S, L, T> {
    /// Replaces the contents with an encoded window's, in place. Every pane is first tried in
    /// `scratch`, a sketch of the size and seed that all the panes have, so that a refusal leaves
    /// the window as it was.
    ///
    /// Then tell it the time, with [`resume`](Self::resume). Left to find out, it may refuse the
    /// first event.
    ///
    /// # Errors
    /// Unless `bytes` are one intact window of these dimensions and tick type, whose panes decode.
    /// [`Error::Full`] if a heap window was using its spare pane, and this form has none.
    pub fn decode_from(&mut self, bytes: &[u8], scratch: &mut P) -> Result<()> {
        let (record, mut input) = Record::open(bytes)?;
        let timeline = self.restored(&record)?;
        let mut trial = input.clone();
        for _ in 0..record.encodings() {
            scratch.decode_from(wire::next_envelope(&mut trial)?)?;
        }
        let mut panes = self.panes.cells().iter();
        panes.try_for_each(|pane| pane.check_alike(scratch))?;

        for (age, pane) in self.panes.cells_mut().iter_mut().enumerate() {
            if age < record.encodings() {
                pane.decode_from(wire::next_envelope(&mut input)?)?;
            } else {
                pane.clear();
            }
        }
        self.state = State::pack(&timeline);
        Ok(())
    }
}

#[cfg(feature = "alloc")]
impl<P: super::Pane, T: Tick> super::HeapWindow<P, T> {
    /// The window that `bytes` hold, at whatever size it has. Then tell it the time, with
    /// [`resume`](Self::resume).
    ///
    /// # Errors
    /// Unless `bytes` are one intact window of this tick type, whose panes decode and are alike.
    pub fn decode(bytes: &[u8]) -> Result<Self>
    where
        P: super::DecodablePane,
    {
        Self::decode_with(bytes, P::decode)
    }

    /// As [`decode`](Self::decode), with `pane` to decode each pane: for a run-time seed, or to
    /// refuse panes above some size.
    pub fn decode_with(bytes: &[u8], mut pane: impl FnMut(&[u8]) -> Result<P>) -> Result<Self> {
        let (record, mut input) = Record::open(bytes)?;
        let (layout, mut first) = (record.layout, input.clone());
        ensure_same(
            "bits a tick",
            T::MAX.count_ones(),
            layout.max_tick.count_ones(),
        )?;
        let mut window = Self::allocate(layout.panes as usize, layout.pane_ticks, || {
            if input.remaining() > 0 {
                return pane(wire::next_envelope(&mut input)?);
            }
            let mut spare = pane(wire::next_envelope(&mut first)?)?;
            spare.clear();
            Ok(spare)
        })?;
        window.check_alike()?;
        window.state = State::pack(&window.restored(&record)?);
        Ok(window)
    }
}

impl<S: Storage, L: PaneTicks, T: Tick> WindowIn<S, L, T> {
    /// The timeline that this window has once it holds the panes of `record`.
    fn restored(&self, record: &Record) -> Result<Timeline> {
        let Record {
            layout,
            clock,
            held,
        } = *record;
        self.layout().ensure_same(layout)?;
        let impossible = Error::Malformed("the clock does not fit the window");
        ensure(clock.is_possible(layout), impossible)?;
        let mut timeline = Timeline {
            clock,
            standing: Standing::Restored,
            ..State::UNSTARTED.unpack(layout, self.panes.cells().len())
        };
        if let Some(Held { age, tick }) = held {
            timeline.rival = Some(Rival::new(tick, true));
            timeline.skipped = u8::try_from(age).unwrap_or(0);
            if timeline.distance(tick) < 0 {
                timeline.standing = Standing::Fresh;
            }
            let fits = age as u64 <= layout.panes && age == timeline.vacancy();
            ensure(fits && timeline.can_hold(tick), impossible)?;
            ensure(age < timeline.slots, Error::Full)?;
        }
        Ok(timeline)
    }
}

/// All that is stored of a window but its panes.
#[derive(PartialEq)]
pub(super) struct Record {
    layout: Layout,
    clock: Clock,
    held: Option<Held>,
}

/// A pane with events from a time that is not yet confirmed.
#[derive(Clone, Copy, PartialEq)]
struct Held {
    age: usize,
    tick: u64,
}

impl Record {
    pub(super) fn of(timeline: &Timeline) -> Self {
        Self {
            layout: timeline.layout,
            clock: timeline.clock,
            held: timeline.holder().map(|rival| Held {
                age: timeline.vacancy(),
                tick: rival.tick,
            }),
        }
    }

    /// The number of panes that follow the record.
    pub(super) fn encodings(&self) -> usize {
        let panes = self.layout.panes as usize;
        panes + usize::from(self.held.is_some_and(|held| held.age == panes))
    }

    /// Checks that `bytes` are exactly one window's envelopes, and returns its record and panes.
    fn open(bytes: &[u8]) -> Result<(Self, Reader<'_>)> {
        let mut panes = Reader::new(bytes);
        let mut body = wire::open(wire::next_envelope(&mut panes)?, IDENTITY)?;
        let whole = Header::read(bytes)?.encoded_len();
        ensure(whole == bytes.len(), Error::TrailingBytes)?;
        let layout = Layout {
            panes: body.varint()?,
            pane_ticks: body.varint()?,
            max_tick: body.varint()?,
        };
        let clock = Clock {
            latest: body.varint()?,
            offset: body.varint()?,
            covered: body.varint()?,
        };
        let held = match body.remaining() {
            0 => None,
            _ => Some(Held {
                age: body.size()?,
                tick: body.varint()?,
            }),
        };
        body.finish()?;
        Ok((
            Self {
                layout,
                clock,
                held,
            },
            panes,
        ))
    }
}

impl Encode for Record {
    fn identity(&self) -> Identity {
        IDENTITY
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        let Self {
            layout,
            clock,
            held,
        } = self;
        let dimensions = [layout.panes, layout.pane_ticks, layout.max_tick];
        let time = [clock.latest, clock.offset, clock.covered];
        for number in dimensions.into_iter().chain(time) {
            out.varint(number);
        }
        if let Some(held) = held {
            out.size(held.age);
            out.varint(held.tick);
        }
    }
}
