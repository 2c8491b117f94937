//! An error's message names its cause.

use sketchlet::Error;

#[test]
fn a_message_carries_the_errors_detail() {
    for (error, detail) in [
        (Error::InvalidSize("a power of two"), "a power of two"),
        (Error::OutOfRange("at most 63"), "at most 63"),
        (Error::Malformed("a register"), "a register"),
        (
            sketchlet::HyperLogLog::<64>::new()
                .merge(&sketchlet::HyperLogLog::<128>::new())
                .unwrap_err(),
            "64 and 128 registers",
        ),
        (Error::BufferTooSmall { needed: 217 }, "217 bytes"),
        (Error::UnsupportedVersion(9), "version 9"),
    ] {
        assert!(error.to_string().contains(detail), "{error}");
    }
}
