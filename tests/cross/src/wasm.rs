//! wasm32, under `wasm.mjs`.

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    #[link_name = "write"]
    safe fn host_write(start: *const u8, len: usize);
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    crate::report();
}

pub fn write(bytes: &[u8]) -> core::fmt::Result {
    host_write(bytes.as_ptr(), bytes.len());
    Ok(())
}

pub fn abort() -> ! {
    core::arch::wasm32::unreachable()
}
