//! Can panic, and so must not link. It shows that the check can fail.
#![no_std]
#![no_main]

bare::export! {
    slice index(bytes: &[u8], index: usize) => bytes[index];
}
