//! Reads from a stream. Each envelope has a small buffer, which it fills from whatever surrounds
//! it, and never from past its own end.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::Range;

use super::stream::{BUFFER_LEN, StreamError};
use super::{CRC, Decode, Identity, ReadBytes, header};
use crate::base::error::{Error, Result, ensure};

/// The most that is read after a refusal, to learn whether damage caused it. A forged length could
/// otherwise keep a reader busy for ever.
const MAX_SKIPPED_LEN: usize = 16 << 20;

/// The code that reads is passed by reference, so that sketches and streams do not multiply it.
pub(super) type Reading<'a> = &'a mut dyn FnMut(&mut Inflow<'_>) -> Result<()>;
/// Fills all of a slice, or returns `None`.
type Pull<'a> = &'a mut dyn FnMut(&mut [u8]) -> Option<()>;

/// Runs `read` on the bytes of `get`, which returns how many it stored, and 0 at their end.
pub(super) fn read<E>(
    read: Reading<'_>,
    mut get: impl FnMut(&mut [u8]) -> Result<usize, E>,
) -> Result<(), StreamError<E>> {
    let (mut failure, mut has_ended) = (None, false);
    let mut pull = |mut target: &mut [u8]| {
        while !target.is_empty() && !has_ended {
            let len = get(target).unwrap_or_else(|error| {
                failure = Some(error);
                0
            });
            has_ended = len == 0;
            target = target.get_mut(len..)?;
        }
        (!has_ended).then_some(())
    };
    let outcome = read(&mut Inflow::new(&mut pull));
    failure.map_or(Ok(()), |error| Err(StreamError::Io(error)))?;
    Ok(outcome?)
}

/// Has `run` read into `target`, which a failure empties.
pub(super) fn in_place<E>(
    target: &mut (impl Decode + ?Sized),
    run: impl FnOnce(Reading<'_>) -> Result<(), E>,
) -> Result<(), E> {
    run(&mut |input| target.read_whole(input)).inspect_err(|_| target.discard())
}

/// Has `run` call `read`, and returns its value.
pub(super) fn value_of<T, E: From<Error>>(
    read: impl FnOnce(&mut Inflow<'_>) -> Result<T>,
    run: impl FnOnce(Reading<'_>) -> Result<(), E>,
) -> Result<T, E> {
    let (mut read, mut value) = (Some(read), None);
    run(&mut |input| {
        value = read.take().map(|read| read(input)).transpose()?;
        Ok(())
    })?;
    value.ok_or_else(|| Error::Truncated.into())
}

pub(super) struct Inflow<'a> {
    pull: Pull<'a>,
    /// With no length, it takes no byte before it is asked for.
    buffer: &'a mut [u8],
    /// Stands in for the buffer while it has what [`ahead`](ReadBytes::ahead) took.
    #[cfg(feature = "alloc")]
    spill: Vec<u8>,
    held: Range<usize>,
    /// The bytes that may still be pulled.
    unread: usize,
}

impl<'a> Inflow<'a> {
    fn new(pull: Pull<'a>) -> Self {
        Self {
            pull,
            buffer: &mut [],
            #[cfg(feature = "alloc")]
            spill: Vec::new(),
            held: 0..0,
            unread: usize::MAX,
        }
    }

    #[inline]
    fn stored(&self) -> &[u8] {
        #[cfg(feature = "alloc")]
        if !self.spill.is_empty() {
            return &self.spill;
        }
        self.buffer
    }

    fn pull(&mut self, target: &mut [u8]) -> Option<()> {
        self.unread = self.unread.checked_sub(target.len())?;
        (self.pull)(target)
    }

    /// From one byte to `most` of them.
    fn piece(&mut self, most: usize) -> Option<&[u8]> {
        if self.held.is_empty() {
            #[cfg(feature = "alloc")]
            drop(core::mem::take(&mut self.spill));
            let len = self.unread.min(self.buffer.len());
            self.unread -= len;
            (self.pull)(self.buffer.get_mut(..len).filter(|_| len > 0)?)?;
            self.held = 0..len;
        }
        let start = self.held.start;
        self.held.start += most.min(self.held.len());
        self.stored().get(start..self.held.start)
    }

    fn take(&mut self, mut target: &mut [u8]) -> Option<()> {
        while !target.is_empty() {
            if self.held.is_empty() && target.len() >= self.buffer.len() {
                return self.pull(target);
            }
            let piece = self.piece(target.len())?;
            let front = target.split_off_mut(..piece.len())?;
            front
                .iter_mut()
                .zip(piece)
                .for_each(|(slot, &byte)| *slot = byte);
        }
        Some(())
    }

    fn frame(&mut self, expected: Identity, read_body: Reading<'_>) -> Result<()> {
        let (mut buffer, mut crc, room) = ([0; BUFFER_LEN], CRC.digest(), self.remaining());
        let mut pull = |target: &mut [u8]| self.take(target).map(|()| crc.update(target));
        let mut body = Inflow::new(&mut pull);
        body.unread = room;
        let (fixed, len) = header::read(&mut body)?;
        ensure(len <= body.unread, Error::Truncated)?;
        (body.buffer, body.unread) = (&mut buffer, len);
        let outcome = Identity::of(fixed)
            .and_then(|found| expected.ensure_same(found))
            .and_then(|()| read_body(&mut body))
            .and_then(|()| body.finish());
        if body.remaining() <= MAX_SKIPPED_LEN {
            body.skip(body.remaining())?;
            let intact = self.array()? == crc.finalize().to_le_bytes();
            ensure(intact, Error::ChecksumMismatch)?;
        }
        outcome
    }
}

impl ReadBytes for Inflow<'_> {
    type Body<'b> = Inflow<'b>;

    #[inline]
    fn remaining(&self) -> usize {
        self.held.len() + self.unread
    }

    #[inline]
    fn stores(&self) -> bool {
        true
    }

    #[inline]
    fn byte(&mut self) -> Result<u8> {
        match self.held.next().and_then(|at| self.stored().get(at)) {
            Some(&byte) => Ok(byte),
            None => self.array().map(|[byte]| byte),
        }
    }

    #[inline]
    fn fill(&mut self, target: &mut [u8]) -> Result<()> {
        self.take(target).ok_or(Error::Truncated)
    }

    fn pieces(&mut self, mut len: usize, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        ensure(len <= self.remaining(), Error::Truncated)?;
        while len > 0 {
            let piece = self.piece(len).ok_or(Error::Truncated)?;
            len -= piece.len();
            each(piece)?;
        }
        Ok(())
    }

    fn envelope<T>(
        &mut self,
        expected: Identity,
        read: impl FnOnce(&mut Inflow<'_>) -> Result<T>,
    ) -> Result<T> {
        value_of(read, |read| self.frame(expected, read))
    }

    #[cfg(feature = "alloc")]
    fn ahead(&mut self, len: usize) -> Result<super::Reader<'_>> {
        let len = len.min(self.remaining());
        if self.held.len() < len {
            let mut spill = self.stored()[self.held.clone()].to_vec();
            while spill.len() < len {
                // It at most doubles, so that its size follows the bytes that have arrived.
                let start = spill.len();
                let more = start.max(32).min(len - start);
                spill
                    .try_reserve_exact(more)
                    .map_err(|_| Error::OutOfMemory)?;
                spill.resize(start + more, 0);
                self.pull(&mut spill[start..]).ok_or(Error::Truncated)?;
            }
            (self.spill, self.held) = (spill, 0..len);
        }
        Ok(super::Reader::new(&self.stored()[self.held.clone()]))
    }
}
