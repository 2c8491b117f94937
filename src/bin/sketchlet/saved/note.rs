//! The record, among a file's sketches, of what the library's encodings do not hold.
//!
//! A note is `MAGIC`, the length of its JSON, the JSON, and a CRC-32 of all before it. Both numbers
//! are 32 bits, little-endian.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sketchlet::Error;

use super::CRC;
use crate::question::Question;
use crate::sketches::Kind;

pub const MAGIC: &[u8; 4] = b"\xc6SKN";

/// Without groups, a note follows its one sketch, so that the file starts as the library's would.
/// With groups, it precedes one sketch for each, so that a file cut between two is not taken as whole.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Note {
    pub question: Question,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub groups: Option<Groups>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Groups {
    pub sketch: Kind,
    pub columns: std::num::NonZeroUsize,
    pub names: Vec<Vec<u8>>,
}

impl Note {
    pub fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        let json = serde_json::to_vec(self)?;
        let len = u32::try_from(json.len()).context("the groups' names are too long to save")?;
        let start = out.len();
        out.extend([&MAGIC[..], &len.to_le_bytes(), &json].concat());
        out.extend(CRC.checksum(&out[start..]).to_le_bytes());
        Ok(())
    }

    /// Takes the note that `bytes` start with.
    pub fn read(bytes: &mut &[u8]) -> Result<Self> {
        let parts = || {
            let (len, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
            let (json, rest) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
            let checked = &bytes[..bytes.len() - rest.len()];
            let (checksum, rest) = rest.split_first_chunk()?;
            Some((json, CRC.checksum(checked).to_le_bytes() == *checksum, rest))
        };
        let (json, is_intact, rest) = parts().ok_or(Error::Truncated)?;
        ensure!(is_intact, Error::ChecksumMismatch);
        *bytes = rest;
        let note: Self = serde_json::from_slice(json)
            .context("the file has options that this release does not know")?;
        let mut quantiles = note.question.quantiles.iter();
        ensure!(
            quantiles.all(|q| (0.0..=1.0).contains(q)),
            Error::Malformed("a quantile is not from 0 to 1")
        );
        Ok(note)
    }
}
