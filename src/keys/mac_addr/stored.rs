//! A MAC address is stored as the `u64` that it hashes as, so the two read each other's encodings.

use super::MacAddr;
use crate::base::error::{Error, Result};
use crate::hash::{Digest, NativeScheme};
use crate::keys::key::Key;
use crate::keys::stored_key::Slot;
use crate::wire::{Reader, Writer};

impl Slot for MacAddr {
    type Ref<'a> = Self;

    const EMPTY: Self = Self::new([0; 6]);
    const KIND: u64 = u64::KIND;
    const MAX_ENCODED_LEN: usize = 48usize.div_ceil(7);
    const IS_SMALL: bool = true;

    #[inline(always)]
    fn hash_key<H: NativeScheme>(key: Self, scheme: &H) -> Digest<H> {
        key.digest(scheme)
    }

    #[inline(always)]
    fn fits(_: Self) -> bool {
        true
    }

    #[inline(always)]
    fn holds(&self, key: Self) -> bool {
        *self == key
    }

    #[inline(always)]
    fn assign(&mut self, key: Self) {
        *self = key;
    }

    #[inline]
    fn write_key(&self, out: &mut Writer<'_>) {
        self.to_bits().write_key(out);
    }

    #[inline]
    fn read_key(body: &mut Reader<'_>) -> Result<Self> {
        Self::try_from(u64::read_key(body)?).map_err(|_| Error::KeyTooLong)
    }
}
