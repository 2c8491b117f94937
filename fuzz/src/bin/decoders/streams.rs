//! The stream and serde decoders, which have to agree with the one for slices.

use allocation_counter::measure;
use sketchlet::wire::Header;
use sketchlet::{Decode, DecodeNew};

/// `bytes` are any input, and `limit` gives the most that so many bytes may allocate.
pub fn check<T: Decode + DecodeNew>(bytes: &[u8], limit: &dyn Fn(usize) -> usize, targets: Vec<T>) {
    let Ok(header) = Header::read(bytes) else {
        return assert!(T::read_new(bytes).is_err());
    };
    let whole = &bytes[..header.encoded_len()];
    let expected = T::decode(whole).map(|sketch| sketch.to_bytes()).ok();
    let read_new = |input: &mut &[u8]| {
        let (bound, mut read) = (limit(input.len()), None);
        let peak = measure(|| read = T::read_new(input).ok()).bytes_max;
        assert!(peak <= bound as u64, "allocated {peak}, above {bound}");
        read.map(|sketch| sketch.to_bytes())
    };

    let padded = [whole, &[0xff]].concat();
    let mut rest = &padded[..];
    assert_eq!(read_new(&mut rest), expected);
    assert!(expected.is_none() || rest.len() == 1);
    // A stream can claim any length, and then end.
    assert_eq!(read_new(&mut &whole[..whole.len() / 2]), None);
    let body = whole.get(9..).unwrap_or_default();
    let overstated = [&whole[..8], &[whole[8] | 0x80, 0x80, 0x80, 0x20], body].concat();
    read_new(&mut &overstated[..]);

    let digits: String = whole.iter().map(|byte| format!("{byte:02x}")).collect();
    let from_json = |text: &str| {
        let value = sketchlet::wire::serde::deserialize::<T, _>(serde_json::Value::from(text));
        value.ok().map(|sketch| sketch.to_bytes())
    };
    assert_eq!(from_json(&digits), expected);
    from_json(&String::from_utf8_lossy(body));
    let sequence =
        serde::de::value::SeqDeserializer::<_, serde::de::value::Error>::new(whole.iter().copied());
    let value = sketchlet::wire::serde::deserialize::<T, _>(sequence);
    assert_eq!(value.ok().map(|sketch| sketch.to_bytes()), expected);

    for mut target in targets {
        let before = target.to_bytes();
        let accepted = target.decode_from(whole).is_ok().then(|| target.to_bytes());
        target.discard();
        let empty = target.to_bytes();
        target.decode_from(&before).unwrap();
        assert_eq!(target.read_from(whole).is_ok(), accepted.is_some());
        assert_eq!(target.to_bytes(), accepted.unwrap_or(empty));
    }
}
