//! `x86_64-unknown-none`, which may not touch vector registers, as a static Linux process.

use core::arch::{asm, naked_asm};

const WRITE: usize = 1;
const EXIT: usize = 60;
const STANDARD_OUTPUT: usize = 1;

/// Linux starts a process with no return address on the stack; a call aligns it as Rust expects.
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    naked_asm!("call {}", "xor edi, edi", "call {}", sym crate::report, sym exit)
}

pub fn write(bytes: &[u8]) -> core::fmt::Result {
    let written: usize;
    // SAFETY: the call only reads `bytes`, and changes only the registers that are named.
    unsafe {
        asm!(
            "syscall",
            inlateout("rax") WRITE => written,
            in("rdi") STANDARD_OUTPUT,
            in("rsi") bytes.as_ptr(),
            in("rdx") bytes.len(),
            lateout("rcx") _,
            lateout("r11") _,
            options(nostack, readonly),
        );
    }
    let is_whole = written == bytes.len();
    is_whole.then_some(()).ok_or(core::fmt::Error)
}

pub fn abort() -> ! {
    exit(1)
}

extern "C" fn exit(status: usize) -> ! {
    // SAFETY: the call ends the process.
    unsafe { asm!("syscall", in("rax") EXIT, in("rdi") status, options(noreturn, nostack)) }
}
