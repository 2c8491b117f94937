use sketchlet::hll::BorrowedHyperLogLog;
use sketchlet::interop::{Format, Redis};
use sketchlet::{Digest, Error, HeapHyperLogLog, HyperLogLog, Key};

use crate::support::{assert_malformed, check_damage, encoded, hex, patched, samples, users};

type Sketch = HyperLogLog<16384, Redis>;

fn sketch_of<K: Key<Redis>>(keys: &[K]) -> Sketch {
    let mut sketch = Sketch::new();
    sketch.insert_all(keys);
    sketch
}

fn sparse(runs: &str) -> Vec<u8> {
    [b"HYLL\x01\0\0\0\0\0\0\0\0\0\0\x80", &hex(runs)[..]].concat()
}

#[test]
fn a_key_lands_where_its_murmur_hash_says() {
    // MurmurHash64A of "hello" is 0x0f656f01eecfe400: register 0x2400, then a set bit.
    let bytes = sketch_of(&["hello"]).to_redis_bytes();
    assert_eq!(bytes, sparse("63ff 80 5bfe"));
    assert_eq!(Sketch::new().to_redis_bytes(), sparse("7fff"));
    assert_eq!(sketch_of(&[""]).estimate(), 1);
}

#[test]
fn an_integer_is_its_decimal_text() {
    for shift in 0..64 {
        for value in [i64::MIN >> shift, i64::MAX >> shift] {
            assert_eq!(Digest::<Redis>::of(value), Digest::of(value.to_string()));
        }
        let value = u64::MAX >> shift;
        assert_eq!(Digest::<Redis>::of(value), Digest::of(value.to_string()));
    }
    assert_eq!(Digest::<Redis>::of(-128i8), Digest::of("-128"));
    assert_eq!(Digest::<Redis>::of(1000usize), Digest::of("1000"));
}

#[test]
fn sparse_and_dense_strings_read_back_and_survive_damage() {
    for (keys, is_sparse) in [(3, true), (1500, true), (2000, false)] {
        let sketch = sketch_of(&users(0, keys));
        let bytes = encoded(sketch.redis_len(), |buffer| sketch.encode_redis(buffer));
        assert_eq!(bytes.len() < Sketch::MAX_REDIS_LEN, is_sparse);
        assert_eq!(Format::of(&bytes), Some(Format::RedisHyperLogLog));
        assert_eq!(Sketch::decode_redis(&bytes).as_ref(), Ok(&sketch));
        let heap = HeapHyperLogLog::decode_redis(&bytes).unwrap();
        assert_eq!(heap.registers(), sketch.registers());
        let exercise = |sketch: &mut Sketch| assert!(sketch.estimate() > 0);
        let other = sketch_of(&["other"]);
        check_damage(&bytes, &other, Sketch::decode_redis_from, exercise);
    }
}

#[test]
fn runs_at_their_length_limits_are_written_as_they_were_read() {
    // 64 zeros, five registers of 32, 65 zeros, one register of 1, and the rest.
    let bytes = sparse("3f ff fc 4040 80 7f78");
    let sketch = Sketch::decode_redis(&bytes).unwrap();
    assert_eq!(sketch.registers()[63..70], [0, 32, 32, 32, 32, 32, 0]);
    assert_eq!(sketch.to_redis_bytes(), bytes);
}

#[test]
fn a_string_is_sparse_up_to_the_servers_3000_bytes() {
    // 2,982 registers of 1 and 2 by turns, which take a byte each.
    let ranks = "8084".repeat(1491);
    let lengths = ["7459", "80 7458"].map(|end| {
        let sketch = Sketch::decode_redis(&sparse(&format!("{ranks}{end}"))).unwrap();
        sketch.to_redis_bytes().len()
    });
    assert_eq!(lengths, [3000, 12_304]);
    assert_eq!(Sketch::MAX_REDIS_LEN, 12_304);
}

#[test]
fn a_string_that_ends_in_the_newline_byte_is_whole() {
    let bytes = sparse("7ff3 80 0a");
    let sketch = Sketch::decode_redis(&bytes).unwrap();
    assert_eq!(sketch.estimate(), 1);
    assert_eq!(Sketch::decode_redis(&sparse("7ff3 80 0a 0a")), Ok(sketch));
}

#[test]
fn malformed_strings_are_refused_with_their_cause() {
    assert_malformed(Sketch::decode_redis(&sparse("7ffe 83")), "more than");
    let unknown = patched(&sparse("7fff"), 4, &[2]);
    assert_malformed(Sketch::decode_redis(&unknown), "neither");
    let dense = sketch_of(&users(0, 2000)).to_redis_bytes();
    assert_malformed(Sketch::decode_redis(&patched(&dense, 16, &[52])), "51");
    let trailing = Sketch::decode_redis(&sparse("7fff 00"));
    assert_eq!(trailing, Err(Error::TrailingBytes));
    assert_eq!(Sketch::decode_redis(b"(nil)\n"), Err(Error::NotASketch));
}

#[test]
fn there_is_no_smaller_sketch_to_fold_to() {
    let mut registers = [0; 4096];
    assert!(BorrowedHyperLogLog::with_scheme(&mut registers, Redis).is_err());
    assert!(HeapHyperLogLog::with_scheme(4096, Redis).is_err());
}

#[test]
fn the_native_encoding_remembers_the_scheme() {
    let sketch = sketch_of(&users(0, 100));
    let bytes = sketch.to_bytes();
    assert_eq!(Format::of(&bytes), None);
    assert_eq!(Sketch::decode(&bytes), Ok(sketch));
    assert_eq!(HeapHyperLogLog::decode(&bytes), Err(Error::SchemeMismatch));
}

#[test]
fn accuracy_a_million_integers_count_as_in_redis() {
    let keys: Vec<u32> = (1..=1_000_000).collect();
    assert_eq!(sketch_of(&keys).estimate(), 1_009_972);
}

#[test]
#[ignore = "reads SKETCHLET_SHARED"]
fn registers_and_counts_are_the_servers() {
    for sample in samples("vectors", "redis_hll/", 18, Some(Format::RedisHyperLogLog)) {
        let name = sample.name.as_str();
        let mut ours = sketch_of(&sample.users());
        ours.extend(sample.hex_keys());
        match name {
            "redis_hll/decimal_1_to_1000000.bin" => ours.extend(1..=1_000_000),
            "redis_hll/merge_u.bin" => ours.extend(users(0, 120_000)),
            "redis_hll/lengths.bin" => ours.extend(
                (0..=64).map(|len| Vec::from_iter((0..len).map(|at| (37 * at + len) as u8))),
            ),
            _ => {}
        }
        let theirs = Sketch::decode_redis(&sample.bytes).unwrap();
        assert_eq!(ours, theirs, "{name}");
        assert_eq!(ours.estimate(), sample.number("pfcount="), "{name}");
        // Sparse runs may differ in general, but none in these files is long enough to.
        let written = ours.to_redis_bytes();
        assert_eq!(written[..8], sample.bytes[..8], "{name}");
        assert_eq!(written[16..], sample.bytes[16..], "{name}");
    }
}

#[test]
fn a_borrowed_sketch_of_another_size_is_refused() {
    let mut registers = [0; 4096];
    let refused = BorrowedHyperLogLog::with_scheme(&mut registers, Redis);
    assert!(matches!(refused, Err(Error::InvalidSize(_))));
}
