//! Encoding and decoding: each value after the number of holes before it.

use super::{Slot, SparseArray, SparseArrayIn, Value};
use crate::base::error::{Error, Result, ensure};
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, MAX_VARINT_LEN, Reader, Writer, varint_len};

const IDENTITY: Identity = Identity::unhashed(Family::SparseArray);

impl<V: Value, S: Storage<Cell = Slot<V>>> SparseArrayIn<S> {
    /// Writes the values and the cursor at the start of `buffer`, and returns the length. Unused
    /// slots take no room.
    ///
    /// # Errors
    /// If `buffer` is shorter than [`encoded_len`](Self::encoded_len).
    pub fn encode(&self, buffer: &mut [u8]) -> Result<usize> {
        wire::encode(self, buffer)
    }

    /// The length that [`encode`](Self::encode) would write now.
    pub fn encoded_len(&self) -> usize {
        wire::encoded_len(self)
    }

    /// The encoding, in a new vector.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> alloc::vec::Vec<u8> {
        wire::to_bytes(self)
    }
}

impl<V: Value, S: StorageMut<Cell = Slot<V>>> SparseArrayIn<S> {
    /// Replaces the contents with an encoded array's, in place. That may have had another capacity,
    /// and values of another type of the same kind ([`StoredKey`](crate::StoredKey)).
    ///
    /// # Errors
    /// Unless `bytes` are one intact array whose values fit in `V`, and there is a slot for each.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        self.store(Body::open::<V>(bytes)?)
    }

    fn store(&mut self, body: Body<'_>) -> Result<()> {
        ensure(body.count <= self.capacity(), Error::Full)?;
        self.clear();
        (self.cursor, self.count) = (body.cursor, body.count);
        body.read_into(self.filled_mut())
    }
}

impl<V: Value, const SLOTS: usize> SparseArray<V, SLOTS> {
    /// A buffer of this length holds any encoding of this type. With `String` or `Vec` values there
    /// is no such length, and this is `usize::MAX`.
    pub const MAX_ENCODED_LEN: usize = {
        let start = varint_len(V::TYPE_CODE) + MAX_VARINT_LEN + varint_len(SLOTS as u64);
        let entry = V::MAX_LEN.saturating_add(MAX_VARINT_LEN);
        wire::framed_len(entry.saturating_mul(SLOTS).saturating_add(start))
    };

    /// The array that `bytes` hold.
    ///
    /// # Errors
    /// As [`decode_from`](Self::decode_from), which suits an array too large for the stack.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut array = Self::new();
        array.decode_from(bytes)?;
        Ok(array)
    }
}

#[cfg(feature = "alloc")]
impl<V: Value> super::HeapSparseArray<V> {
    /// The array that `bytes` hold, with just the slots that it needs; see [`grow`](Self::grow).
    ///
    /// # Errors
    /// Unless `bytes` are one intact array whose values fit in `V`.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let body = Body::open::<V>(bytes)?;
        let mut array = Self::new(body.count.max(1))?;
        array.store(body)?;
        Ok(array)
    }
}

impl<V: Value, S: Storage<Cell = Slot<V>>> Encode for SparseArrayIn<S> {
    fn identity(&self) -> Identity {
        IDENTITY
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.varint(V::TYPE_CODE);
        out.varint(self.cursor);
        out.size(self.count);
        let mut len = 0;
        for slot in self.filled() {
            out.varint(slot.index - len);
            slot.value.write_value(out);
            len = slot.index + 1;
        }
    }
}

/// An encoded array, all of which has been checked.
struct Body<'a> {
    cursor: u64,
    count: usize,
    entries: Reader<'a>,
}

impl<'a> Body<'a> {
    fn open<V: Value>(bytes: &'a [u8]) -> Result<Self> {
        let mut input = wire::open(bytes, IDENTITY)?;
        ensure(input.varint()? == V::TYPE_CODE, Error::ValueTypeMismatch)?;
        let body = Self {
            cursor: input.varint()?,
            count: input.size()?,
            entries: input,
        };
        body.read_into::<V>(&mut [])?;
        Ok(body)
    }

    /// Checks the entries, and stores as many as `target` has slots.
    fn read_into<V: Value>(&self, target: &mut [Slot<V>]) -> Result<()> {
        let mut input = self.entries.clone();
        let mut len = 0u64;
        for at in 0..self.count {
            let index = len.saturating_add(input.varint()?);
            let too_far = Error::Malformed("an index is not below 2^64 - 1");
            len = index.checked_add(1).ok_or(too_far)?;
            let value = target.get_mut(at).map(|slot| {
                slot.index = index;
                &mut slot.value
            });
            V::read_value(&mut input, value)?;
        }
        input.finish()
    }
}
