//! Writes to a stream. Each envelope has a small buffer, which drains into whatever surrounds it.

use super::encode::CHANGED;
use super::stream::{BUFFER_LEN, StreamError};
use super::{CRC, Encode, Identity, WriteBytes, framed_len, header};
use crate::base::error::{Result, ensure};

/// The code that writes is passed by reference, so that sketches and streams do not multiply it.
pub(super) type Writing<'a> = &'a dyn Fn(&mut Outflow<'_>);
type Drain<'a> = &'a mut dyn FnMut(&[u8]);

/// Hands what `write` writes to `put`, until that fails, and returns the length.
pub(super) fn write<E>(
    write: Writing<'_>,
    mut put: impl FnMut(&[u8]) -> Result<(), StreamError<E>>,
) -> Result<usize, StreamError<E>> {
    let mut outcome = Ok(());
    let mut drain = |piece: &[u8]| {
        if outcome.is_ok() {
            outcome = put(piece);
        }
    };
    let mut out = Outflow::new(Some(&mut drain), &mut []);
    write(&mut out);
    let len = out.len;
    outcome?;
    ensure(len != usize::MAX, CHANGED)?;
    Ok(len)
}

pub(super) struct Outflow<'a> {
    /// With none, it only measures.
    drain: Option<Drain<'a>>,
    buffer: &'a mut [u8],
    held: usize,
    len: usize,
}

impl<'a> Outflow<'a> {
    fn new(drain: Option<Drain<'a>>, buffer: &'a mut [u8]) -> Self {
        Self {
            drain,
            buffer,
            held: 0,
            len: 0,
        }
    }

    fn flush(&mut self) {
        let held = self.buffer.get(..core::mem::take(&mut self.held));
        if let (Some(drain), Some(held @ [_, ..])) = (&mut self.drain, held) {
            drain(held);
        }
    }

    fn frame(&mut self, identity: Identity, body_len: usize, write_body: Writing<'_>) {
        let end = self.len.saturating_add(framed_len(body_len));
        if self.drain.is_none() {
            self.len = end;
            return;
        }
        let (mut buffer, mut crc) = ([0; BUFFER_LEN], CRC.digest());
        let mut drain = |piece: &[u8]| {
            crc.update(piece);
            self.bytes(piece);
        };
        let mut out = Outflow::new(Some(&mut drain), &mut buffer);
        header::write(identity, body_len, &mut out);
        write_body(&mut out);
        out.flush();
        let is_sound = out.len != usize::MAX;
        self.bytes(&crc.finalize().to_le_bytes());
        if !is_sound || self.len != end {
            self.len = usize::MAX;
        }
    }
}

impl WriteBytes for Outflow<'_> {
    fn measure(write: impl FnOnce(&mut Self)) -> usize {
        let mut out = Self::new(None, &mut []);
        write(&mut out);
        out.len
    }

    fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn byte(&mut self, byte: u8) {
        match self.buffer.get_mut(self.held) {
            Some(slot) => (*slot, self.held) = (byte, self.held + 1),
            None if self.drain.is_some() => return self.bytes(&[byte]),
            None => {}
        }
        self.len = self.len.saturating_add(1);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.len = self.len.saturating_add(bytes.len());
        self.reserve(bytes.len());
        let free = self.buffer.get_mut(self.held..).unwrap_or_default();
        if let Some(room) = free.get_mut(..bytes.len()) {
            room.iter_mut()
                .zip(bytes)
                .for_each(|(slot, &byte)| *slot = byte);
            self.held += bytes.len();
        } else if let Some(drain) = &mut self.drain {
            drain(bytes);
        }
    }

    fn reserve(&mut self, len: usize) {
        if len > self.buffer.len() - self.held {
            self.flush();
        }
    }

    fn envelope(&mut self, sketch: &(impl Encode + ?Sized), body_len: usize) {
        self.frame(sketch.identity(), body_len, &|out| sketch.write_body(out));
    }
}
