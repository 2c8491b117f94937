//! Real calls into each integer sketch, to be linked for targets with no operating system.
//!
//! Generic code is compiled only where it is used, so building the library alone proves little.
#![no_std]
#![no_main]

/// Exports each sketch's insert, query, merge, encode and decode, and its streams. eBPF goes
/// without the queries, some of which use floats, the decoding and the streams.
macro_rules! exercise {
    ($($name:ident: $type:ty, |$sketch:ident, $key:ident: $key_type:ty| $insert:expr, $query:expr;)*) => {$(
        bare::export! {
            $name insert($sketch: &mut $type, key: &$key_type) => {
                let $key = *key;
                $insert
            };
            $name merge(ours: &mut $type, theirs: &$type) => ours.merge(theirs);
            $name encode(sketch: &$type, out: &mut [u8]) => sketch.encode(out);
            #[cfg(not(target_arch = "bpf"))]
            $name query($sketch: &$type, $key: $key_type) => ($query, $key);
            #[cfg(not(target_arch = "bpf"))]
            $name decode(sketch: &mut $type, bytes: &[u8]) => sketch.decode_from(bytes);
            #[cfg(not(target_arch = "bpf"))]
            $name save(sketch: &$type, port: &mut crate::port::Port) =>
                sketchlet::Encode::write_to_embedded(sketch, port);
            #[cfg(not(target_arch = "bpf"))]
            $name load(sketch: &mut $type, port: &mut crate::port::Port) =>
                sketchlet::Decode::read_from_embedded(sketch, port);
        }
    )*};
}

#[cfg(not(target_arch = "bpf"))]
mod atomics;
mod everywhere;
#[cfg(not(target_arch = "bpf"))]
mod outside_ebpf;
#[cfg(not(target_arch = "bpf"))]
mod port;
#[cfg(not(target_arch = "bpf"))]
mod sharded;
#[cfg(not(target_arch = "bpf"))]
mod timed;
