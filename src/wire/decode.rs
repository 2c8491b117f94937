//! Every way to read a sketch, built on its body.

use super::reader::Pass;
use super::{Encode, ReadBytes, Reader, Source};
use crate::base::error::Result;

/// A value whose contents can be replaced, in place, with those of an encoding.
pub trait Decode: Encode {
    /// Reads the fields in the order of [`write_body`](Encode::write_body). Change them only
    /// through `body`, since a first run may be a trial that stores nothing.
    ///
    /// # Errors
    /// If a field is missing, or does not suit this value.
    fn read_body(&mut self, body: &mut impl Source) -> Result<()>;

    /// Reads the envelope, and the encodings that follow it.
    #[doc(hidden)]
    fn read_whole(&mut self, input: &mut impl Source) -> Result<()> {
        input.envelope(self.identity(), |body| self.read_body(body))
    }

    /// Replaces the contents with those that `bytes` hold.
    ///
    /// # Errors
    /// Unless `bytes` are one intact encoding that suits this value, which is then unchanged.
    fn decode_from(&mut self, bytes: &[u8]) -> Result<()> {
        [Pass::Trial, Pass::Repeat]
            .into_iter()
            .try_for_each(|pass| {
                let mut input = Reader { rest: bytes, pass };
                self.read_whole(&mut input)?;
                input.finish()
            })
    }
}

/// A value that its encoding alone determines: a heap form, which takes the size that it finds,
/// or any [`Decode`] type with a `Default`.
pub trait DecodeNew: Sized {
    #[doc(hidden)]
    fn read_value(input: &mut impl Source) -> Result<Self>;

    /// The value that `bytes` hold.
    ///
    /// # Errors
    /// Unless `bytes` are one intact encoding of this type.
    fn decode(bytes: &[u8]) -> Result<Self> {
        Reader::read_all(bytes, Self::read_value)
    }
}

impl<T: Decode + Default> DecodeNew for T {
    fn read_value(input: &mut impl Source) -> Result<Self> {
        let mut value = Self::default();
        value.read_whole(input).map(|()| value)
    }
}
