//! Turns a certificate back into something that can be played or shown.
//!
//! A certificate holds choices and no boards. The checker makes the boards as it verifies the file, so they
//! are taken from its walk, and nothing is ever read from a certificate that is not valid.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use checker::{Claim, Fault, Side};
use rules::board::{Expander, Word};
use rules::{Grid, Play, Rules, Setup, Tile};
use runtime::control::{Control, Work};
use runtime::error::{Error, Result};
use rustc_hash::FxHashSet;
use store::Folder;

use crate::proof::{Oracle, Proof};

/// The memory for one board of the walk: it is listed as it comes, and later put in a hash set.
const BOARD_BYTES: u64 = 100;

/// A valid certificate, with the boards of all the games that it allows.
pub struct Certificate {
    pub rules: Rules,
    pub claim: Claim,
    /// In the checker's order, each with the side that acts on it and its phase.
    boards: Vec<(Side, u8, [u8; 25])>,
}

impl Certificate {
    /// Whether this file starts as a certificate does.
    pub fn is_at(path: &Path) -> bool {
        let mut magic = [0; 8];
        File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && &magic == b"S2048CRT"
    }

    pub fn read(path: &Path, memory: u64) -> Result<Self> {
        let (name, read) = (path.display(), |file| Self::walk(file, memory / 2));
        File::open(path).map_err(Fault::from).and_then(read).map_err(|fault| {
            Error::Usage(match fault {
                Fault::Unreadable(cause) => format!("cannot read {name}: {cause}"),
                Fault::Invalid(why) => format!("{name} is not a valid certificate: {why}"),
                Fault::TooLarge => format!("the boards of {name} do not fit in this machine's memory"),
            })
        })
    }

    /// The checker and the list of boards may each take `memory`.
    fn walk(file: impl Read + Seek, memory: u64) -> std::result::Result<Self, Fault> {
        let (mut boards, mut fits) = (Vec::new(), true);
        let verified = checker::check_each(file, memory, |side, phase, board| {
            fits &= boards.len() as u64 * BOARD_BYTES < memory;
            boards.extend(fits.then_some((side, phase as u8, *board)));
        })?;
        let setup: Setup = serde_json::from_value(serde_json::json!(verified.header.rules))
            .expect("both have the config keys");
        let rules = setup.validate().map_err(|why| Fault::Invalid(why.to_string()))?;
        if fits { Ok(Self { rules, claim: verified.header.claim, boards }) } else { Err(Fault::TooLarge) }
    }

    fn boards_of(&self, wanted: Side) -> impl DoubleEndedIterator<Item = (Grid, usize)> {
        self.boards.iter().filter(move |(side, ..)| *side == wanted).map(|&(_, phase, exponents)| {
            let tile_in = |cell: usize| (exponents[cell] > 0).then(|| Tile::from_exponent(exponents[cell]));
            (Grid::from_fn(self.rules.shape, tile_in), phase.into())
        })
    }

    /// Writes the files that a run would have kept with this proof of `always` or `not-always`.
    pub fn write_proof(&self, folder: &Folder, control: &Control) -> Work<Proof> {
        let (expander, is_always) = (Expander::<u128>::new(&self.rules), self.claim == Claim::Always);
        let key = |(afterstate, phase): (Grid, usize)| expander.key(u128::pack(&afterstate), phase);
        let in_proof: FxHashSet<_> = self.boards_of(Side::Adversary).map(key).collect();
        let is_safe = |after: &Grid, phase| in_proof.contains(&key((*after, phase))).then_some(is_always);
        let oracle = Oracle { is_safe: &is_safe, bytes: self.boards.len() as u64 * BOARD_BYTES };
        Proof::write(&self.rules, is_always, &oracle, folder, control)
    }

    /// The one game of a `possible` certificate. If a move wins it, no spawn follows that move.
    ///
    /// The checker turns and mirrors boards as it goes. Here each is turned back to follow from the one before.
    pub fn lucky_game(&self) -> Option<Play> {
        let (rules, expander) = (&self.rules, Expander::<u128>::new(&self.rules));
        let key = |state: &Grid| expander.key(u128::pack(state), 0);
        let (start, _) =
            self.boards_of(Side::Opening).next_back().filter(|_| self.claim == Claim::Possible)?;
        let (mut turns, mut state, mut phase) = (Vec::new(), start, 0);
        for (turned, next_phase) in self.boards_of(Side::Player).skip(1) {
            let turn = rules.replies(&state, phase).into_iter().find_map(|(towards, after, _)| {
                let next = rules.spawns(&after, after.sum()).find(|next| key(next) == key(&turned))?;
                Some((towards, next))
            })?;
            turns.push(turn);
            (state, phase) = (turn.1, next_phase);
        }
        if !rules.is_won(&state) {
            let mut replies = rules.replies(&state, phase).into_iter();
            let (towards, after, _) = replies.find(|(_, after, _)| rules.is_won(after))?;
            turns.push((towards, after));
        }
        Some(Play { start, turns })
    }
}
