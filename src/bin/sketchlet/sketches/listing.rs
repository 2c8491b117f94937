//! What the sketches that list keys by name have in common.

use std::cmp::Reverse;

use anyhow::Result;

use super::Sketch;
use crate::answer::{Answer, Estimate};
use crate::failure::wrong_call;
use crate::key::{KeyType, Stored};
use crate::question::Question;

/// The type that an encoding's keys are stored as, and the rest of its body.
///
/// Tuples, and bodies too short to say, are left to the decoder of text, which names the fault.
pub fn read_key_type(encoding: &[u8]) -> (KeyType, &[u8]) {
    const BODY_LEN_OFFSET: usize = 8;

    let mut rest = encoding.get(BODY_LEN_OFFSET..).unwrap_or_default();
    let _body_len = take_varint(&mut rest);
    let key_type = match take_varint(&mut rest) {
        Some(1) => KeyType::Uint,
        Some(2) => KeyType::Int,
        Some(3) => KeyType::Ip,
        _ => KeyType::Text,
    };
    (key_type, rest)
}

fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let last = bytes.iter().position(|&byte| byte < 0x80)?;
    let digits = bytes.split_off(..=last)?.iter();
    Some(digits.rfold(0, |value, &byte| value << 7 | u64::from(byte & 0x7f)))
}

/// The counts of the keys that `question` names, or else the first of `listed`.
pub fn answer<'a, K: Stored>(
    sketch: &dyn Sketch,
    question: &Question,
    look_up: impl Fn(K::Ref<'_>) -> Estimate,
    listed: impl Iterator<Item = (&'a K, Estimate)>,
    unlisted_upper: u64,
) -> Result<Answer> {
    let key_type = question.key_type.or_else(|| sketch.evident_key_type());
    let key_type = key_type.unwrap_or_default();
    let unreadable = || {
        let (sketch, wanted) = (sketch.describe(), key_type.name());
        wrong_call(format_args!(
            "the keys of {sketch} cannot be read as {wanted}"
        ))
    };
    let mut keys = Vec::new();
    for key in question.keys(key_type)? {
        let count = look_up(K::from_key(&key).ok_or_else(unreadable)?);
        keys.push((question.label(key), count));
    }
    if !keys.is_empty() {
        return Ok(Answer::Counts { keys, total: None });
    }
    let mut listed: Vec<_> = listed.collect();
    listed.sort_unstable_by_key(|&(key, count)| (Reverse(count.value), key));
    let others = listed.split_off(question.k().min(listed.len()));
    for (key, count) in listed {
        let key = key.to_key(key_type).ok_or_else(unreadable)?;
        keys.push((question.label(key), count));
    }
    let uppers = others.iter().map(|(_, count)| count.bounds.upper);
    let others_upper = uppers.fold(unlisted_upper, u64::max);
    Ok(Answer::Ranking { keys, others_upper })
}
