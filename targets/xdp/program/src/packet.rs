//! Finds the source address of an Ethernet frame, in a way that the verifier can follow.

use core::net::{IpAddr, Ipv4Addr};

use aya_ebpf::programs::XdpContext;

const ETHER_TYPE_OFFSET: usize = 12;
const VLAN_TAG_LEN: usize = 4;
const MAX_VLAN_TAGS: usize = 8;
/// Linux strips any number of priority tags, so more tags must not be a way around the limit.
/// No host sends from this address.
const TOO_MANY_TAGS: IpAddr = IpAddr::V4(Ipv4Addr::BROADCAST);

const IPV4: u16 = 0x0800;
const IPV6: u16 = 0x86dd;
/// 802.1Q, 802.1ad, and the outer tag that switches used before 802.1ad.
const VLAN_TAGS: [u16; 3] = [0x8100, 0x88a8, 0x9100];

const IPV4_SOURCE_OFFSET: usize = 12;
const IPV6_SOURCE_OFFSET: usize = 8;

/// The source in the outermost IP header.
#[inline(always)]
pub fn source(frame: &XdpContext) -> Option<IpAddr> {
    let mut offset = ETHER_TYPE_OFFSET;
    for _ in 0..=MAX_VLAN_TAGS {
        let header = offset + size_of::<u16>();
        match u16::from_be_bytes(read(frame, offset)?) {
            IPV4 => return read::<4>(frame, header + IPV4_SOURCE_OFFSET).map(IpAddr::from),
            IPV6 => return read::<16>(frame, header + IPV6_SOURCE_OFFSET).map(IpAddr::from),
            tag if VLAN_TAGS.contains(&tag) => offset += VLAN_TAG_LEN,
            _ => return None,
        }
    }
    Some(TOO_MANY_TAGS)
}

#[inline(always)]
fn read<const N: usize>(frame: &XdpContext, offset: usize) -> Option<[u8; N]> {
    let start = frame.data() + offset;
    // SAFETY: the bytes lie within the frame, and a byte array needs no alignment.
    (start + N <= frame.data_end()).then(|| unsafe { *(start as *const [u8; N]) })
}
