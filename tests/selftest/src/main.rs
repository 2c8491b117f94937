//! Prints the report on a target with an operating system. `--small` prints a microcontroller's.

use selftest::Memory;

fn main() {
    let memory = match std::env::args().nth(1).as_deref() {
        None => Memory::Large,
        Some("--small") => Memory::Small,
        Some(other) => panic!("the only option is --small, not {other}"),
    };
    selftest::run(memory, &mut |record| println!("{record}"));
}
