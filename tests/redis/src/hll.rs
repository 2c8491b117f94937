//! HyperLogLog: the same registers and counts, in both directions.

use anyhow::Result;
use fastrand::Rng;
use redis::ToRedisArgs;
use sketchlet::HyperLogLog;
use sketchlet::interop::Redis;

use crate::server::Server;

type Sketch = HyperLogLog<16384, Redis>;

/// On both sides of the change from sparse to dense, near 1,700 keys.
const SIZES: [usize; 10] = [0, 1, 3, 100, 1000, 1600, 1700, 1800, 10_000, 50_000];

pub fn check(server: &mut Server, rng: &mut Rng) -> Result<()> {
    for size in SIZES {
        server.run(("DEL", "theirs", "other", "union"))?;
        let mut ours = Sketch::new();
        add_random(server, "theirs", &mut ours, size, rng)?;
        expect_same(server, "theirs", &ours)?;

        server.run(("SET", "ours", ours.to_redis_bytes()))?;
        expect_same(server, "ours", &ours)?;
        // The server edits a sparse string in place, so it has to understand our runs.
        add_random(server, "ours", &mut ours, 50, rng)?;
        expect_same(server, "ours", &ours)?;

        let other_size = SIZES[rng.usize(..SIZES.len() - 1)];
        add_random(server, "other", &mut Sketch::new(), other_size, rng)?;
        let other: Vec<u8> = server.ask(("GET", "other"))?;
        server.run(("SET", "ours", ours.to_redis_bytes()))?;
        ours.merge(&Sketch::decode_redis(&other)?)?;
        server.expect(("PFCOUNT", "ours", "other"), ours.estimate())?;
        server.run(("PFMERGE", "union", "ours", "other"))?;
        expect_same(server, "union", &ours)?;
    }
    a_million_numbers(server)
}

/// Adds the same integers and byte strings, the empty one among them, to `key` and to `ours`.
fn add_random(
    server: &mut Server,
    key: &str,
    ours: &mut Sketch,
    count: usize,
    rng: &mut Rng,
) -> Result<()> {
    let mut elements = Vec::new();
    for _ in 0..count {
        if rng.bool() {
            let number = rng.i64(..) >> rng.u32(..48);
            ours.insert(number);
            number.write_redis_args(&mut elements);
        } else {
            let mut bytes = vec![0; rng.usize(..40)];
            rng.fill(&mut bytes);
            ours.insert(&bytes);
            elements.push(bytes);
        }
    }
    server.run(("PFADD", key, elements))
}

fn expect_same(server: &mut Server, key: &str, ours: &Sketch) -> Result<()> {
    server.expect(("PFCOUNT", key), ours.estimate())?;
    server.expect_that(("GET", key), ours, |theirs: &Vec<u8>, &ours| {
        Sketch::decode_redis(theirs).as_ref() == Ok(ours)
    })?;
    // The server's own reading, which does not pass through our decoder. It makes its key dense.
    server.run(("COPY", key, "copy", "REPLACE"))?;
    let ranks = ours.registers().iter().map(|&rank| u32::from(rank));
    server.expect(("PFDEBUG", "GETREG", "copy"), ranks.collect::<Vec<_>>())
}

fn a_million_numbers(server: &mut Server) -> Result<()> {
    let numbers: Vec<u32> = (1..=1_000_000).collect();
    let mut ours = Sketch::new();
    for batch in numbers.chunks(50_000) {
        ours.insert_all(batch);
        server.run(("PFADD", "million", batch))?;
    }
    server.expect(("PFCOUNT", "million"), 1_009_972)?;
    expect_same(server, "million", &ours)
}
