//! Encoding and decoding: each member and its geohash. The tree and the chains are built afresh.

use super::members::{in_order, tag_of};
use super::{GeoIndex, GeoIndexIn, Geohash, Node};
use crate::base::error::{Error, Result, ensure};
use crate::hash::{ConstScheme, NativeScheme};
use crate::keys::stored_key::{StoredKey, read_fitting};
use crate::storage::{Storage, StorageMut};
use crate::wire::{self, Encode, Family, Identity, Reader, Writer, varint_len};

const GEOHASH_BYTES: usize = 7;

impl<K: StoredKey, S: Storage<Cell = Node<K>>, H: NativeScheme> GeoIndexIn<S, H> {
    /// Writes the index at the start of `buffer`, and returns the length. Equal indexes give the
    /// same bytes, whatever their capacities.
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

impl<K: StoredKey, S: StorageMut<Cell = Node<K>>, H: NativeScheme> GeoIndexIn<S, H> {
    /// Replaces the contents with an encoded index's, in place. That may have had another capacity,
    /// and members of another type of the same kind ([`StoredKey`]).
    ///
    /// # Errors
    /// Unless `bytes` are one intact index of this scheme and seed, whose members all fit.
    pub fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        let (len, entries) = open::<K>(bytes, &self.scheme)?;
        ensure(len <= self.capacity(), Error::Full)?;
        self.clear();
        self.store(entries)
    }

    fn store(&mut self, mut entries: Reader<'_>) -> Result<()> {
        while entries.remaining() > 0 {
            let (member, geohash) = read_entry::<K>(&mut entries)?;
            self.insert_at(member, geohash)?;
        }
        Ok(())
    }
}

impl<K: StoredKey, const CAPACITY: usize, H: NativeScheme> GeoIndex<K, CAPACITY, H> {
    /// A buffer of this length holds any encoding of this type. With `String` or `Vec` members
    /// there is no such length, and this is `usize::MAX`.
    pub const MAX_ENCODED_LEN: usize = {
        let entry = K::MAX_ENCODED_LEN.saturating_add(GEOHASH_BYTES);
        let entries = entry.saturating_mul(CAPACITY);
        wire::framed_len(entries.saturating_add(varint_len(K::KIND)))
    };

    /// The index that `bytes` hold.
    ///
    /// # Errors
    /// As [`decode_from`](Self::decode_from), which suits an index too large for the stack.
    pub fn decode(bytes: &[u8]) -> Result<Self>
    where
        H: ConstScheme,
    {
        let mut index = Self::new();
        index.decode_from(bytes)?;
        Ok(index)
    }
}

#[cfg(feature = "alloc")]
impl<K: StoredKey> super::HeapGeoIndex<K> {
    /// The index that `bytes` hold, with just the room that it needs; see [`grow`](Self::grow).
    ///
    /// # Errors
    /// Unless `bytes` are one intact index of this scheme and seed, whose members fit in `K`.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_with_scheme(bytes, crate::hash::Standard)
    }
}

#[cfg(feature = "alloc")]
impl<K: StoredKey, H: NativeScheme> super::HeapGeoIndex<K, H> {
    /// As `decode`, for an index that was filled under `scheme`.
    pub fn decode_with_scheme(bytes: &[u8], scheme: H) -> Result<Self> {
        let (len, entries) = open::<K>(bytes, &scheme)?;
        let mut index = Self::with_scheme(len.max(1), scheme)?;
        index.store(entries)?;
        Ok(index)
    }
}

impl<K: StoredKey, S: Storage<Cell = Node<K>>, H: NativeScheme> Encode for GeoIndexIn<S, H> {
    fn identity(&self) -> Identity {
        Identity::new(Family::Geo, &self.scheme)
    }

    fn write_body(&self, out: &mut Writer<'_>) {
        out.varint(K::KIND);
        for node in in_order(self.nodes.cells()) {
            node.member.write_key(out);
            out.bytes(&node.geohash.to_bits().to_le_bytes()[..GEOHASH_BYTES]);
        }
    }
}

/// Returns the number of entries and the entries, having checked all of them.
fn open<'a, K: StoredKey>(
    bytes: &'a [u8],
    scheme: &impl NativeScheme,
) -> Result<(usize, Reader<'a>)> {
    let mut body = wire::open(bytes, Identity::new(Family::Geo, scheme))?;
    ensure(body.varint()? == K::KIND, Error::KeyTypeMismatch)?;
    let entries = body.clone();
    let (mut len, mut previous) = (0, None);
    while body.remaining() > 0 {
        let (member, _) = read_entry::<K>(&mut body)?;
        let tag = tag_of::<K>(member, scheme);
        let follows = previous.is_none_or(|(last_tag, last)| {
            last_tag < tag || last_tag == tag && owned::<K>(last) < owned::<K>(member)
        });
        let disorder = Error::Malformed("a member is repeated or out of order");
        ensure(follows, disorder)?;
        previous = Some((tag, member));
        len += 1;
    }
    Ok((len, entries))
}

fn read_entry<'a, K: StoredKey>(body: &mut Reader<'a>) -> Result<(K::Ref<'a>, Geohash)> {
    let member = read_fitting::<K>(body)?;
    let mut bits = [0; 8];
    bits[..GEOHASH_BYTES].copy_from_slice(&body.array::<GEOHASH_BYTES>()?);
    let geohash = Geohash::from_bits(u64::from_le_bytes(bits));
    let too_long = Error::Malformed("a geohash has more than 52 bits");
    Ok((member, geohash.map_err(|_| too_long)?))
}

/// Members have an order only as `K`.
fn owned<K: StoredKey>(member: K::Ref<'_>) -> K {
    let mut owned = K::EMPTY;
    owned.assign(member);
    owned
}
