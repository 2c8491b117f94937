//! A stream of which the compiler knows nothing.

use embedded_io::{ErrorKind, ErrorType, Read, Write};

pub struct Port {
    read: fn(&mut [u8]) -> Result<usize, ErrorKind>,
    write: fn(&[u8]) -> Result<usize, ErrorKind>,
}

impl ErrorType for Port {
    type Error = ErrorKind;
}

impl Read for Port {
    fn read(&mut self, target: &mut [u8]) -> Result<usize, ErrorKind> {
        (self.read)(target)
    }
}

impl Write for Port {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        (self.write)(bytes)
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}
