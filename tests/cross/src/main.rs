//! Runs the self-test on the targets that have no standard output.
#![no_std]
#![no_main]

use core::fmt::{self, Write};

#[cfg_attr(target_arch = "wasm32", path = "wasm.rs")]
#[cfg_attr(target_arch = "x86_64", path = "kernel.rs")]
mod system;

struct Output;

impl Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        system::write(text.as_bytes())
    }
}

extern "C" fn report() {
    selftest::run(selftest::Memory::Large, &mut |record| {
        writeln!(Output, "{record}").expect("the output is open");
    });
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    let _ = writeln!(Output, "{info}");
    system::abort()
}
