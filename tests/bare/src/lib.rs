//! Makes a reachable panic a link error.
#![no_std]

/// Exports functions. Their arguments are unknown to the compiler, and their results are used, so
/// it has to keep all of each.
#[macro_export]
macro_rules! export {
    ($($(#[$only:meta])? $sketch:ident $verb:ident($($argument:ident: $type:ty),*) => $body:expr;)*) => {$(
        $(#[$only])?
        const _: () = {
            #[unsafe(export_name = concat!("use_", stringify!($sketch), "_", stringify!($verb)))]
            fn $verb($($argument: $type),*) {
                core::hint::black_box(&$body);
            }

            #[used]
            static KEEP: fn($($type),*) = $verb;
        };
    )*};
}

/// Nothing defines the function that this calls, so a reachable panic is an undefined symbol.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}
