//! Times sketchlet beside other crates, and prints `row, our ns, peer, peer's ns, ratio`.

mod data;
mod governed;
mod harness;
mod rows;

use std::time::Duration;

use clap::Parser;
use harness::Options;

/// Times sketchlet beside other crates. Lines that are not results start with `#`.
#[derive(Parser)]
struct Arguments {
    /// Run only the rows whose names start like this. `small`, `size`, `stream`, `sharded_drain` and
    /// `sharded_scaling` run only by name
    rows: Vec<String>,
    /// The threads of the atomic and sharded rows
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// The milliseconds to spend on a row
    #[arg(long, default_value_t = 700)]
    millis: u64,
}

fn main() {
    let arguments = Arguments::parse();
    let options = Options {
        prefixes: arguments.rows,
        threads: arguments.threads.into(),
        budget: Duration::from_millis(arguments.millis),
    };
    println!("# row\tour ns\tpeer\tpeer's ns\tratio");
    for (group, run) in rows::GROUPS {
        if options.wants(group) {
            run(&options);
        }
    }
    for (group, run) in rows::STUDIES {
        if !options.prefixes.is_empty() && options.wants(group) {
            run(&options);
        }
    }
}
