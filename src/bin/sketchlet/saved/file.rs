//! A file is the library's encodings in a row, with notes where needed, or other systems' sketches.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::num::NonZeroUsize;

use anyhow::{Context, Result, bail, ensure};
use sketchlet::Error;
use sketchlet::interop::Format;
use sketchlet::wire::Header;

use super::Summary;
use super::note::{self, Groups, Note};
use crate::files::Source;
use crate::key::KeyType;
use crate::question::Question;
use crate::sketches::{self, DigestSet, Sketch};

/// Enough to tell that a large file is no sketch without reading it all.
const HEAD_LEN: u64 = 128;

/// How a file's sketches are decoded, and the memory that they have taken so far.
struct Decoder {
    seed: u64,
    most_mib: u64,
    memory: u64,
}

impl Decoder {
    /// An empty sketch of megabytes is written in a few bytes, and a file may hold any number.
    fn admit(&mut self, sketch: Box<dyn Sketch>) -> Result<Box<dyn Sketch>> {
        self.memory += sketch.memory() as u64;
        ensure!(
            self.memory.div_ceil(1 << 20) <= self.most_mib,
            "the file's sketches take over {} MiB of memory; raise --max-memory",
            self.most_mib
        );
        Ok(sketch)
    }
}

pub fn load(source: &Source, seed: u64, most_mib: u64) -> Result<Vec<Summary>> {
    let read = || {
        let (mut input, mut bytes) = (source.open()?, Vec::new());
        input.by_ref().take(HEAD_LEN).read_to_end(&mut bytes)?;
        ensure!(!bytes.is_empty(), "the file is empty");
        let is_native = starts_as_our_own(&bytes) || Header::read(&bytes) != Err(Error::NotASketch);
        ensure!(
            is_native || Format::of(&bytes).is_some(),
            "this is not a sketch of sketchlet, Redis or DataSketches"
        );
        input.read_to_end(&mut bytes)?;
        parse(
            &bytes,
            &mut Decoder {
                seed,
                most_mib,
                memory: 0,
            },
        )
    };
    read().with_context(|| source.to_string())
}

fn parse(whole: &[u8], decoder: &mut Decoder) -> Result<Vec<Summary>> {
    let mut bytes = whole;
    let mut summaries: Vec<Summary> = Vec::new();
    while !bytes.is_empty() {
        let offset = whole.len() - bytes.len();
        match take_part(&mut bytes, decoder, &mut summaries) {
            Err(error) if offset > 0 => return Err(error.context(format!("from byte {offset}"))),
            outcome => outcome?,
        }
        skip_newline(&mut bytes);
    }
    Ok(summaries)
}

/// Whether `bytes` start as one of the parts that only the command writes.
fn starts_as_our_own(bytes: &[u8]) -> bool {
    bytes.starts_with(note::MAGIC) || bytes.starts_with(DigestSet::MAGIC)
}

/// `redis-cli GET` adds one.
fn skip_newline(bytes: &mut &[u8]) {
    if Format::of(bytes).is_none() {
        *bytes = bytes.strip_prefix(b"\n").unwrap_or(bytes);
    }
}

/// Whether `file` holds nothing but intact sketches and notes, under any seeds.
pub fn is_saved_or_empty(mut file: impl Read) -> io::Result<bool> {
    let mut whole = Vec::new();
    file.by_ref().take(HEAD_LEN).read_to_end(&mut whole)?;
    let starts_well = starts_as_our_own(&whole)
        || matches!(Header::read(&whole), Ok(_) | Err(Error::Truncated))
        || Format::of(&whole).is_some();
    if starts_well {
        file.read_to_end(&mut whole)?;
    }
    let mut bytes = &whole[..];
    while !bytes.is_empty() {
        if skip_part(&mut bytes).is_err() {
            return Ok(false);
        }
        skip_newline(&mut bytes);
    }
    Ok(true)
}

fn skip_part(bytes: &mut &[u8]) -> Result<()> {
    match Format::of(bytes) {
        Some(format) => drop(take_foreign(bytes, format)?),
        None if bytes.starts_with(note::MAGIC) => drop(Note::read(bytes)?),
        None if bytes.starts_with(DigestSet::MAGIC) => _ = DigestSet::take_encoding(bytes)?,
        None => *bytes = &bytes[Header::read(bytes)?.encoded_len()..],
    }
    Ok(())
}

fn take_part(bytes: &mut &[u8], decoder: &mut Decoder, summaries: &mut Vec<Summary>) -> Result<()> {
    if let Some(format) = Format::of(bytes) {
        summaries.push(Summary::plain(decoder.admit(take_foreign(bytes, format)?)?));
        return Ok(());
    }
    if !bytes.starts_with(note::MAGIC) {
        summaries.push(Summary::plain(take_sketch(bytes, decoder)?));
        return Ok(());
    }
    let Note { question, groups } = Note::read(bytes)?;
    match (groups, summaries.last_mut()) {
        (Some(groups), _) => summaries.push(take_groups(bytes, decoder, groups, question)?),
        (None, Some(last)) => last.question = question,
        (None, None) => bail!(Error::Malformed("the options follow no sketch")),
    }
    Ok(())
}

fn take_groups(
    bytes: &mut &[u8],
    decoder: &mut Decoder,
    groups: Groups,
    question: Question,
) -> Result<Summary> {
    let mut sketches = BTreeMap::new();
    for name in groups.names {
        let sketch = take_sketch(bytes, decoder)?;
        ensure!(
            sketch.kind() == groups.sketch && sketches.insert(name, sketch).is_none(),
            Error::Malformed("a group is repeated, or has another kind of sketch")
        );
    }
    Ok(Summary {
        kind: groups.sketch,
        question,
        group_columns: groups.columns.get(),
        sketches,
    })
}

fn take_sketch(bytes: &mut &[u8], decoder: &mut Decoder) -> Result<Box<dyn Sketch>> {
    if bytes.starts_with(DigestSet::MAGIC) {
        let encoding = DigestSet::take_encoding(bytes)?;
        return decoder.admit(sketches::decode_digests(encoding, decoder.seed)?);
    }
    let header = Header::read(bytes)?;
    let (encoding, rest) = bytes.split_at(header.encoded_len());
    *bytes = rest;
    decoder.admit(sketches::decode(header, encoding, decoder.seed)?)
}

/// These formats state no length, so a sketch ends where it is whole and another one starts.
fn take_foreign(bytes: &mut &[u8], format: Format) -> Result<Box<dyn Sketch>> {
    let all = std::mem::take(bytes);
    let starts = (1..all.len()).filter(|&start| Format::of(&all[start..]).is_some());
    for (first, rest) in starts.map(|start| all.split_at(start)) {
        if let Ok(sketch) = sketches::decode_foreign(format, first) {
            *bytes = rest;
            return Ok(sketch);
        }
    }
    sketches::decode_foreign(format, all)
}

pub fn to_bytes(summaries: &[Summary]) -> Result<Vec<u8>> {
    if let [only] = summaries
        && let Some(sketch) = only.sketches.get(&[][..])
        && let Some(foreign) = sketch.to_foreign_bytes()
    {
        return Ok(foreign);
    }
    let mut bytes = Vec::new();
    for summary in summaries {
        let mut note = Note {
            question: summary.question.clone(),
            groups: NonZeroUsize::new(summary.group_columns).map(|columns| Groups {
                sketch: summary.kind,
                columns,
                names: summary.sketches.keys().cloned().collect(),
            }),
        };
        let sketches = || summary.sketches.values();
        let key_type = note.question.key_type;
        // Programs decode a whole file of `distinct`, so the usual one has no note.
        let is_usual_distinct = summary.is_one_counter()
            && (key_type, note.question.key_columns) == (Some(KeyType::Text), None);
        if is_usual_distinct || sketches().all(|sketch| sketch.evident_key_type() == key_type) {
            note.question.key_type = None;
        }
        if note.groups.is_some() {
            note.write(&mut bytes)?;
        }
        for encoding in sketches().map(|sketch| sketch.to_bytes()) {
            // That of `dedup` may take gigabytes, so the first is not copied.
            match bytes.is_empty() {
                true => bytes = encoding,
                false => bytes.extend(encoding),
            }
        }
        if note.groups.is_none() && note.question != Question::default() {
            note.write(&mut bytes)?;
        }
    }
    Ok(bytes)
}
