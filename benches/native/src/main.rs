//! Times sketchlet beside C and C++ libraries, and prints `row, our ns, peer, peer's ns, ratio`.
//!
//! Each peer is a shared library that `run` builds from `peers/`. One call runs a whole timed loop.

mod boost;
#[allow(dead_code)]
#[path = "../../versus/src/data.rs"]
mod data;
mod dpdk;
#[allow(dead_code)]
#[path = "../../versus/src/harness.rs"]
mod harness;
mod hdr;
mod peer;

use std::time::Duration;

use harness::Options;

fn main() {
    let prefixes = std::env::args().skip(1).collect();
    let options = Options { prefixes, threads: 1, budget: Duration::from_millis(700) };
    // DPDK is last, as it pins the thread to a core.
    let groups = [("boost", boost::run as fn(&Options)), ("hdr", hdr::run), ("dpdk", dpdk::run)];
    if !groups.iter().any(|(group, _)| options.wants(group)) {
        eprintln!("error: the names of the rows start with boost, hdr or dpdk");
        std::process::exit(2);
    }
    println!("# row\tour ns\tpeer\tpeer's ns\tratio");
    for (group, run) in groups {
        if options.wants(group) {
            run(&options);
        }
    }
}
