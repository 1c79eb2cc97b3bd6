//! What ranks ask of one another. Each request says what it is answered with.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rules::Setup;
use runtime::control::{Pause, Stop, Work};
use runtime::error::Error;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use store::{BlockId, Seal, Words};

use super::lot::Lot;
use crate::cost::Budget;
use crate::game::{Pass, Weight};
use crate::kernel::{Slice, Spent};
use crate::layers::{BlockHash, BlockKey, Content, Layer, Summary};
use crate::layout::MatrixKey;

#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    /// An [`Order`] as JSON, which ranks of different builds fail to read rather than misread.
    Begin(String),
    /// Gives the answer to the last of them.
    InOrder(Vec<Request>),
    /// Shares out the memory anew.
    Budget(Budget),
    /// Frees all that the pass holds in memory.
    End,
    /// Drops the work in hand, because the leader has been told to stop.
    Interrupt,
    /// Takes up the files of a checkpoint. For each: `None` if it is here and whole, and else why not.
    Open(Vec<(u32, Seal)>),
    /// Says which rank holds each file in use. Other files are deleted, unless a checkpoint lists them.
    Files {
        holders: BTreeMap<u32, usize>,
        listed: Vec<u32>,
    },
    AddLayer(Layer),
    DropLayersAbove(u64),
    /// Gives a [`Decision`]. Whole materials go to `file`.
    Decide {
        sum: u64,
        slices: Vec<Slice>,
        file: u32,
        partial_file: u32,
    },
    /// Makes each matrix from those of its slices. Gives [`Finished`].
    Join {
        sum: u64,
        matrices: Vec<Vec<Sliced>>,
        file: u32,
    },
    /// Puts files on the disk. Gives the seal of each that has a block.
    Seal(Vec<u32>),
    /// Gives a block and some that follow it, by [`pack_blocks`].
    Read(BlockId),
    /// Gives the bits at these rows and columns.
    LookUp(WantedBits),
    /// The layer that [`Request::Judge`] is about, until there is another or none.
    Audit(Option<Layer>),
    /// Gives a [`Judged`] for each lot, or fails at a disagreement.
    Judge {
        lots: Vec<Lot>,
        /// Whether they are all the boards that can be safe. Most are then lost, and the safe ones are wanted.
        are_candidates: bool,
    },
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Judged {
    pub boards: u64,
    pub safe: u64,
    /// Of candidates only: each safe one, as a block's key with a row and a column.
    pub safe_boards: Vec<(BlockKey, u64, u64)>,
}

pub type WantedBits = Vec<(BlockId, Vec<(u32, u32)>)>;

#[derive(Serialize, Deserialize)]
pub struct Decision {
    pub finished: Finished,
    /// Of the materials that were cut into slices.
    pub partials: Vec<Partial>,
    pub spent: Spent,
    pub seconds: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub version: String,
    pub setup: Setup,
    pub pass: Pass,
    pub folder: PathBuf,
    pub budget: Budget,
    pub memory: u64,
    pub threads: usize,
    pub time_left: Option<Duration>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Finished {
    pub matrices: Vec<Summary>,
    pub hashes: Vec<BlockHash>,
}

/// A matrix that has met the spawns of its near half, in one part for each slice.
pub type Sliced = (MatrixKey, Vec<Content>);

/// A matrix as one slice has left it.
#[derive(Serialize, Deserialize)]
pub struct Partial {
    pub key: MatrixKey,
    pub weights: Range<Weight>,
    pub content: Content,
}

#[derive(Serialize, Deserialize)]
enum Refusal {
    Signal,
    TimeLimit,
    Memory(u64),
    Contradiction(String),
    Failed(String),
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(message, bincode::config::legacy()).expect("a message has only plain data")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Work<T> {
    match bincode::serde::decode_from_slice(bytes, bincode::config::legacy()) {
        Ok((message, length)) if length == bytes.len() => Ok(message),
        _ => Err(Error::Failed("the ranks do not run the same solve2048".into()).into()),
    }
}

/// The length of a list, the list of blocks and their sizes, and then their words. bincode would copy those one by one.
pub fn pack_blocks(blocks: &[(BlockId, Words)]) -> Vec<u8> {
    let list = encode(&Vec::from_iter(blocks.iter().map(|(id, words)| (*id, words.len()))));
    let mut bytes = encode(&list);
    // A few bytes are added on the way.
    bytes.reserve_exact(blocks.iter().map(|(_, words)| 8 * words.len()).sum::<usize>() + 16);
    blocks.iter().for_each(|(_, words)| bytes.extend_from_slice(bytemuck::cast_slice(words)));
    bytes
}

pub fn unpack_blocks(bytes: &[u8]) -> Work<Vec<(BlockId, Words)>> {
    let (length, rest) = bytes.split_at(size_of::<u64>());
    let (list, mut rest) = rest.split_at(decode(length)?);
    let block = |(id, words): (BlockId, usize)| {
        let bytes = rest.split_off(..8 * words).expect("the message holds all that it lists");
        (id, Arc::new(bytemuck::pod_collect_to_vec(bytes)))
    };
    Ok(decode::<Vec<_>>(list)?.into_iter().map(block).collect())
}

/// An answer, or why there is none. The last byte says which.
pub fn wrap(answer: Work<Vec<u8>>) -> Vec<u8> {
    let is_answer = answer.is_ok();
    let mut bytes = answer.unwrap_or_else(|stop| {
        encode(&match stop {
            Stop::Paused(Pause::TimeLimit) => Refusal::TimeLimit,
            Stop::Paused(Pause::Memory(bytes)) => Refusal::Memory(bytes),
            Stop::Paused(_) => Refusal::Signal,
            Stop::Failed(Error::Contradiction(what)) => Refusal::Contradiction(what),
            Stop::Failed(error) => Refusal::Failed(error.to_string()),
        })
    });
    bytes.push(is_answer.into());
    bytes
}

pub fn unwrap(rank: usize, mut bytes: Vec<u8>) -> Work<Vec<u8>> {
    if bytes.pop() == Some(1) {
        return Ok(bytes);
    }
    Err(match decode(&bytes)? {
        Refusal::Signal => Pause::Signal.into(),
        Refusal::TimeLimit => Pause::TimeLimit.into(),
        Refusal::Memory(bytes) => Pause::Memory(bytes).into(),
        Refusal::Contradiction(what) => Error::Contradiction(what).into(),
        Refusal::Failed(why) => Error::Failed(format!("rank {rank}: {why}")).into(),
    })
}
