//! The readers and writers of `std::io` and `embedded-io`, and the error of using them.

use core::fmt;

use crate::base::error::Error;

/// With `std`, it holds a recent filter's largest shard, so that no lock waits for a write.
pub(super) const BUFFER_LEN: usize = if cfg!(feature = "std") {
    8192 + 256
} else {
    32
};

/// Why writing to a stream, or reading from one, failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum StreamError<E> {
    /// The stream itself failed, with this error.
    Io(E),
    /// The encoding was refused. One that the stream cuts short is [`Error::Truncated`].
    Sketch(Error),
}

impl<E> From<Error> for StreamError<E> {
    fn from(error: Error) -> Self {
        Self::Sketch(error)
    }
}

impl<E: fmt::Display> fmt::Display for StreamError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Sketch(error) => error.fmt(f),
        }
    }
}

impl<E: core::error::Error> core::error::Error for StreamError<E> {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        match self {
            Self::Io(error) => error.source(),
            Self::Sketch(_) => None,
        }
    }
}

#[cfg(feature = "std")]
pub(super) mod standard {
    use std::io::{self, ErrorKind, Read, Write};

    use super::{Error, StreamError};
    use crate::wire::inflow::{self, Reading};
    use crate::wire::outflow::{self, Writing};

    pub(crate) type Result<T> = core::result::Result<T, StreamError<io::Error>>;

    impl From<StreamError<Self>> for io::Error {
        fn from(error: StreamError<Self>) -> Self {
            match error {
                StreamError::Io(error) => error,
                StreamError::Sketch(error @ Error::Truncated) => {
                    Self::new(ErrorKind::UnexpectedEof, error)
                }
                StreamError::Sketch(error) => Self::new(ErrorKind::InvalidData, error),
            }
        }
    }

    pub(in crate::wire) fn write(mut writer: impl Write, write: Writing<'_>) -> Result<usize> {
        let len = outflow::write(write, |piece| {
            writer.write_all(piece).map_err(StreamError::Io)
        })?;
        writer.flush().map_err(StreamError::Io).map(|()| len)
    }

    pub(in crate::wire) fn read(mut reader: impl Read, read: Reading<'_>) -> Result<()> {
        inflow::read(read, |target| {
            loop {
                match reader.read(target) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    outcome => return outcome,
                }
            }
        })
    }
}

#[cfg(feature = "embedded-io")]
pub(super) mod embedded {
    use embedded_io::{Read, Write};

    use super::{Error, StreamError};
    use crate::wire::inflow::{self, Reading};
    use crate::wire::outflow::{self, Writing};

    pub(in crate::wire) fn write<W: Write>(
        mut writer: W,
        write: Writing<'_>,
    ) -> Result<usize, StreamError<W::Error>> {
        // `write_all` can panic.
        let len = outflow::write(write, |mut piece| {
            while !piece.is_empty() {
                let len = writer.write(piece).map_err(StreamError::Io)?;
                piece = piece
                    .get(len..)
                    .filter(|_| len > 0)
                    .ok_or(Error::Truncated)?;
            }
            Ok(())
        })?;
        writer.flush().map_err(StreamError::Io).map(|()| len)
    }

    pub(in crate::wire) fn read<R: Read>(
        mut reader: R,
        read: Reading<'_>,
    ) -> Result<(), StreamError<R::Error>> {
        inflow::read(read, |target| reader.read(target))
    }
}
