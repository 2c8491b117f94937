//! The first cache line of a rate limiter or a recent filter, which calls read and seldom write.

use core::sync::atomic::Ordering::{Acquire, Release};

use super::clock::{Clock, Doubt};
use crate::atomic::cell::Atomic;
use crate::base::error::{Error, Result, ensure};
use crate::wire::{Reader, Writer};

pub(crate) const HEAD_WORDS: usize = 8;

/// The clock's three words, the secret's two, one for the sketch's own use, and padding.
pub(crate) struct Head<'a, A>(&'a [A; HEAD_WORDS]);

impl<'a, A: Atomic<Value = u64>> Head<'a, A> {
    /// The head and the words after it. Constructors see to it that there is one.
    #[inline(always)]
    pub(crate) fn split(words: &'a [A]) -> Option<(Self, &'a [A])> {
        let (head, rest) = words.split_first_chunk()?;
        Some((Self(head), rest))
    }

    #[inline(always)]
    pub(crate) fn clock(&self, span: u64, doubt: Doubt) -> Clock<'a, A> {
        let [latest, offset, mark, ..] = self.0;
        Clock {
            offset,
            latest,
            mark,
            span,
            doubt,
        }
    }

    #[inline(always)]
    pub(crate) fn secret(&self) -> &'a [A; 2] {
        let [_, _, _, secret @ .., _, _, _] = self.0;
        secret
    }

    #[inline(always)]
    pub(crate) fn spare(&self) -> &'a A {
        &self.0[5]
    }

    /// Forgets all but the secret, which other threads may be hashing under.
    pub(crate) fn clear(&self) {
        let [latest, offset, mark, _, _, spare, ..] = self.0;
        for word in [latest, offset, mark, spare] {
            word.take();
        }
    }

    /// It goes after the other words, so that none of them is ahead of the clock.
    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        write_words(self.0, out);
    }

    pub(crate) fn restore(&self, stored: &Stored<'_>) {
        restore_words(self.0, stored.head);
    }
}

/// The words of an encoding.
pub(crate) struct Stored<'a> {
    pub(crate) rest: &'a [[u8; 8]],
    head: &'a [[u8; 8]; HEAD_WORDS],
}

impl<'a> Stored<'a> {
    /// Takes all that is left of `body`.
    pub(crate) fn read(mut body: Reader<'a>) -> Result<Self> {
        let (words, odd) = body.bytes(body.remaining())?.as_chunks();
        ensure(odd.is_empty(), Error::TrailingBytes)?;
        let (rest, head) = words.split_last_chunk().ok_or(Error::Truncated)?;
        Ok(Self { rest, head })
    }

    pub(crate) fn words(&self) -> usize {
        HEAD_WORDS + self.rest.len()
    }
}

pub(crate) fn write_words(words: &[impl Atomic<Value = u64>], out: &mut Writer<'_>) {
    for word in words {
        out.bytes(&word.load(Acquire).to_le_bytes());
    }
}

pub(crate) fn restore_words(words: &[impl Atomic<Value = u64>], stored: &[[u8; 8]]) {
    for (word, &bytes) in words.iter().zip(stored) {
        word.store(u64::from_le_bytes(bytes), Release);
    }
}
