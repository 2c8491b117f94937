//! Tells whether the program can read an interface's frames.

use std::os::fd::AsRawFd;
use std::os::unix::net::UnixDatagram;
use std::{io, mem};

use anyhow::{Context, Result, ensure};

/// An interface whose frames begin with an Ethernet header.
pub struct Ethernet(String);

impl Ethernet {
    /// Fails if there is no such interface, or if it is of another kind.
    pub fn named(name: &str) -> Result<Self> {
        let kind = hardware_type(name).with_context(|| format!("cannot find {name:?}"))?;
        ensure!(
            // Linux gives loopback frames an Ethernet header too.
            [libc::ARPHRD_ETHER, libc::ARPHRD_LOOPBACK].contains(&kind),
            "{name:?} is not an Ethernet interface (its link type is {kind}), and the program \
             reads only Ethernet frames"
        );
        Ok(Self(name.to_owned()))
    }

    /// The interface's name.
    pub fn name(&self) -> &str {
        &self.0
    }
}

/// Asks through a socket, since /sys may show another network namespace.
fn hardware_type(name: &str) -> Result<u16> {
    ensure!(name.len() < libc::IFNAMSIZ, "the name is too long");
    let socket = UnixDatagram::unbound()?;
    // SAFETY: zeros are a valid request, its name keeps a final zero, and the call fills the field
    // that is read.
    unsafe {
        let mut request: libc::ifreq = mem::zeroed();
        for (to, from) in request.ifr_name.iter_mut().zip(name.bytes()) {
            *to = from as libc::c_char;
        }
        let status = libc::ioctl(socket.as_raw_fd(), libc::SIOCGIFHWADDR, &raw mut request);
        ensure!(status == 0, io::Error::last_os_error());
        Ok(request.ifr_ifru.ifru_hwaddr.sa_family)
    }
}
