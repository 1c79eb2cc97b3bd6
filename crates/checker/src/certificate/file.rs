//! Reads the bytes of a certificate: its header, and then its choices one at a time.
//!
//! The file is read twice, first to verify its hash. No size that it declares is trusted with memory.

use std::io::{self, BufReader, Bytes, Read, Seek, SeekFrom, Take};

use serde::{Deserialize, Serialize};

use super::Fault;
use super::game::Rules;

const MAGIC: &[u8] = b"S2048CRT";
const LONGEST_HEADER: u64 = 1 << 16;

/// What a certificate says of the target: it is reached whatever spawns, the adversary can prevent it,
/// or one particular game reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Claim {
    Always,
    NotAlways,
    Possible,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub claim: Claim,
    pub rules: Rules,
    /// How many choices follow the header.
    pub choices: u64,
}

/// The rest of the file. It is a stream of *digits* of two bits, four to a byte.
pub struct Choices<R> {
    bytes: Bytes<BufReader<Take<R>>>,
    /// The digits of the current byte that are still unread, and how many they are.
    digits: (u8, u8),
    /// The choices that the header promises and that are still unread.
    left: u64,
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        Self::Unreadable(cause)
    }
}

fn invalid<T>(why: &str) -> Result<T, Fault> {
    Err(Fault::Invalid(why.into()))
}

/// Checks the magic, the hash and the version, and reads the header.
pub fn open<R: Read + Seek>(mut input: R) -> Result<(Header, Choices<R>), Fault> {
    let Some(hashed) = input.seek(SeekFrom::End(0))?.checked_sub(32).filter(|&bytes| bytes > 12) else {
        return invalid("it is too short to be a certificate");
    };
    let (mut start, mut checksum, mut hasher) = ([0; 12], [0; 32], blake3::Hasher::new());
    input.rewind()?;
    input.read_exact(&mut start)?;
    if &start[..8] != MAGIC {
        return invalid("it does not start with the magic of a certificate");
    }
    hasher.update(&start).update_reader(input.by_ref().take(hashed - 12))?;
    input.read_exact(&mut checksum)?;
    if hasher.finalize() != checksum {
        return invalid("its checksum is wrong, so it was truncated or altered");
    }
    if start[8..] != 1u32.to_le_bytes() {
        return invalid("its format version is not 1, the one that this checker reads");
    }
    input.seek(SeekFrom::Start(12))?;
    let (mut rest, mut line) = (BufReader::new(input.take(hashed - 12)), Vec::new());
    io::BufRead::read_until(&mut rest.by_ref().take(LONGEST_HEADER), b'\n', &mut line)?;
    if line.pop() != Some(b'\n') {
        return invalid("its header does not end within 65536 bytes");
    }
    let bad = |cause| Fault::Invalid(format!("its header is bad: {cause}"));
    let header: Header = serde_json::from_slice(&line).map_err(bad)?;
    // Serde would accept a list in place of the rules, and an object in place of the claim. The format does not.
    let json: serde_json::Value = serde_json::from_slice(&line).map_err(bad)?;
    if !json["claim"].is_string() || !json["rules"].is_object() {
        return invalid("its header needs a word as its claim, and an object as its rules");
    }
    let left = header.choices;
    Ok((header, Choices { bytes: rest.bytes(), digits: (0, 0), left }))
}

impl<R: Read> Choices<R> {
    /// A move is one digit: left, right, up or down.
    pub fn next_move(&mut self) -> Result<usize, Fault> {
        self.left = self.left.checked_sub(1).map_or_else(|| invalid("it has too few choices"), Ok)?;
        self.digit()
    }

    /// A spawn's index is the sum of the digits up to the first that is not a 3. So 3, 3, 1 is 7.
    pub fn next_spawn(&mut self) -> Result<usize, Fault> {
        let mut digit = self.next_move()?;
        let mut index = digit;
        while digit == 3 {
            digit = self.digit()?;
            index = index.saturating_add(digit);
        }
        Ok(index)
    }

    fn digit(&mut self) -> Result<usize, Fault> {
        let (bits, count) = match self.digits {
            (_, 0) => {
                (self.bytes.next().transpose()?.map_or_else(|| invalid("it has too few choices"), Ok)?, 4)
            }
            unread => unread,
        };
        self.digits = (bits >> 2, count - 1);
        Ok(usize::from(bits & 3))
    }

    /// Fails unless every choice was used, and only zero bits fill the last byte.
    pub fn finish(mut self) -> Result<(), Fault> {
        match (self.left, self.digits.0, self.bytes.next().transpose()?) {
            (0, 0, None) => Ok(()),
            _ => invalid("it has too many choices"),
        }
    }
}
