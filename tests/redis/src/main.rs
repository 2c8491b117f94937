//! Starts Redis and Valkey, and compares each data type with theirs over seeded random commands.

mod array;
mod bit_fields;
mod bitmap;
mod geo;
mod hll;
mod server;

use anyhow::{Context, Result, bail};
use fastrand::Rng;

use server::{Product, Server};

type Check = fn(&mut Server, &mut Rng) -> Result<()>;

const BOTH: &[Product] = &[Product::Redis, Product::Valkey];
const CHECKS: &[(&str, Check, &[Product])] = &[
    ("HyperLogLog", hll::check, BOTH),
    ("bitmap", bitmap::check, BOTH),
    ("bit fields", bit_fields::check, BOTH),
    ("geo", geo::check, BOTH),
    ("array", array::check, &[Product::Redis]),
];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [redis, valkey, seed] = &arguments[..] else {
        bail!("usage: redis-check REDIS_SERVER VALKEY_SERVER SEED");
    };
    let seed = seed.parse().context("the seed is a number below 2^64")?;
    let mut failures = 0;
    for (product, program) in [(Product::Redis, redis), (Product::Valkey, valkey)] {
        let mut server = Server::start(product, program)?;
        println!("{product:?} {}, seed {seed}", server.version()?);
        for (name, check, _) in CHECKS.iter().filter(|row| row.2.contains(&product)) {
            server.reset()?;
            match check(&mut server, &mut Rng::with_seed(seed)) {
                Ok(()) => println!("  {name:<12}{:>6} replies as expected", server.compared),
                Err(error) => {
                    println!("  {name:<12}FAILED: {error:#}");
                    failures += 1;
                }
            }
        }
    }
    if failures > 0 {
        bail!("{failures} of the checks failed");
    }
    Ok(())
}
