//! An XDP program that counts bytes a source and distinct sources, and drops a source past a limit.
#![no_std]
#![no_main]

mod packet;
mod table;

use core::hint::black_box;
use core::net::IpAddr;

use aya_ebpf::bindings::xdp_action::{XDP_DROP, XDP_PASS};
use aya_ebpf::helpers::bpf_xdp_get_buff_len;
use aya_ebpf::macros::{map, xdp};
use aya_ebpf::maps::{Array, PerCpuArray};
use aya_ebpf::programs::XdpContext;
use xdp_tally::{Limit, SLOTS, Secret, Settings, Sources, Tally, Verdict};

/// The kernel zeroes a new map, and zeroed memory is an empty sketch.
#[map]
static TALLIES: PerCpuArray<Tally> = PerCpuArray::with_max_entries(SLOTS, 0);

/// The slot of `TALLIES` that is being filled. The loader reads and empties the other.
#[map]
static ACTIVE_SLOT: Array<u32> = Array::with_max_entries(1, 0);

/// The loader replaces this value.
#[unsafe(no_mangle)]
static SETTINGS: Settings = Settings {
    sources: Sources::by_prefix(0),
    secret: Secret::new(0, 0),
    limit: Limit::NONE,
};

#[xdp(frags)]
fn limit_sources(frame: XdpContext) -> u32 {
    let Some(tally) = ACTIVE_SLOT
        .get(0)
        .and_then(|&slot| TALLIES.get_ptr_mut(slot))
    else {
        return XDP_PASS;
    };
    // SAFETY: the value is this CPU's own, and XDP programs do not interrupt one another.
    let tally = unsafe { &mut *tally };
    let verdict = judge(&frame, tally).unwrap_or(Verdict::Pass);
    tally.count(verdict);
    match verdict {
        Verdict::Pass => XDP_PASS,
        Verdict::Drop => XDP_DROP,
    }
}

/// A frame with no IP source has no verdict.
#[inline(always)]
fn judge(frame: &XdpContext, tally: &mut Tally) -> Option<Verdict> {
    // Or the compiler would use the value that it sees above.
    let settings = black_box(&SETTINGS);
    // SAFETY: the context is the kernel's. The length includes a jumbo frame's later buffers.
    let len = unsafe { bpf_xdp_get_buff_len(frame.ctx) };
    // A path for each version keeps the address in registers.
    let source = match packet::source(frame)? {
        source @ IpAddr::V4(_) => tally.add(&settings.secret, source, len),
        IpAddr::V6(address) => {
            tally.add(&settings.secret, settings.sources.of(address).into(), len)
        }
    };
    table::judge(&settings.limit, source, len)
}

/// The baseline for timings.
#[xdp(frags)]
fn pass_all(_frame: XdpContext) -> u32 {
    XDP_PASS
}

/// The verifier refuses this loop, so a program that loads can never panic.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

#[unsafe(link_section = "license")]
#[unsafe(no_mangle)]
static LICENSE: [u8; 13] = *b"Dual MIT/GPL\0";
