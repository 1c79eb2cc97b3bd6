//! A *match* is a game that is being played, by a person or a program. It knows nothing of terminals.
//!
//! The other side is chance or a proof. Against a proof of `not-always` the guest moves, and the proof picks
//! the spawns. Against a proof of `always` the guest places the tiles, and the proof moves.

use std::sync::Arc;

use fastrand::Rng;
use rules::{Grid, Move, Player, Rules, Tile, notation};
use runtime::error::{Error, Result};

use super::replay::Replay;
use crate::advisor::{Advisor, Source};

/// A move, its afterstate, and the next place in the player's list of keys.
type Reply = (Move, Grid, usize);

/// What the guest does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Move,
    Spawn,
    Won,
    Lost,
}

/// Why a move or a spawn was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Illegal,
    /// It is legal, but not among [`Match::options`].
    NotAllowed,
}

#[derive(Clone)]
pub struct Moment {
    pub board: Grid,
    pub stage: Stage,
    pub score: u64,
    pub moves: usize,
    /// The cell of the last spawn, while that tile is still there.
    pub spawned: Option<usize>,
    phase: usize,
    opening_left: usize,
    /// An undo takes the dice back too, so it cannot be used to roll again.
    random: Rng,
}

#[derive(Clone)]
pub struct Match {
    pub now: Moment,
    /// The moves so far.
    pub replay: Replay,
    /// `None` for random tiles.
    proof: Option<Arc<Advisor>>,
    past: Vec<Moment>,
}

impl Match {
    pub fn with_random_tiles(rules: &Rules, seed: u64) -> Result<Self> {
        Self::new(rules, rules.from, None, seed)
    }

    /// Against the run's proof, or with random tiles if it holds odds.
    pub fn against(advisor: &Arc<Advisor>, seed: u64) -> Result<Self> {
        let rules = &advisor.rules;
        let Source::Proof(proof, _) = &advisor.source else { return Self::with_random_tiles(rules, seed) };
        let chosen = proof.start.as_ref().and_then(|start| notation::parse(start, None).ok());
        Self::new(rules, rules.from.or(chosen), Some(advisor.clone()), seed)
    }

    /// [`Self::against`] for a program, which only moves and may make any move.
    pub fn for_agent(advisor: &Arc<Advisor>, seed: u64) -> Result<Self> {
        let (game, player) = (Self::against(advisor, seed)?, &advisor.rules.player);
        if game.guest_places_tiles() {
            let why =
                "the run proves `always`, so it has no adversary. Give a run of not-always, or one of odds";
            return Err(Error::usage(why));
        } else if *player != Player::Best {
            return Err(Error::Usage(format!(
                "the run is about the player `{player}`, who cannot choose moves"
            )));
        }
        Ok(game)
    }

    fn new(rules: &Rules, start: Option<Grid>, proof: Option<Arc<Advisor>>, seed: u64) -> Result<Self> {
        let (board, opening_left) = start.map_or_else(|| rules.before_opening(), |state| (state, 0));
        let now = Moment {
            board,
            stage: Stage::Spawn,
            score: 0,
            moves: 0,
            spawned: None,
            phase: 0,
            opening_left,
            random: Rng::with_seed(seed),
        };
        let replay = Replay::new(rules.clone(), rules::Play::new(now.board));
        let mut game = Self { now, replay, proof, past: Vec::new() };
        while game.now.opening_left > 0 && !game.guest_places_tiles() {
            game.deal();
        }
        game.offer_state()?;
        Ok(game)
    }

    pub fn rules(&self) -> &Rules {
        &self.replay.rules
    }

    pub fn has_random_tiles(&self) -> bool {
        self.proof.is_none()
    }

    pub fn guest_places_tiles(&self) -> bool {
        self.proof.iter().any(|advisor| matches!(&advisor.source, Source::Proof(proof, _) if proof.is_always))
    }

    /// The values that the next spawn can have.
    pub fn tiles(&self) -> &[Tile] {
        self.rules().spawn.tiles_at(self.now.board.sum())
    }

    /// Ends the game as lost. This is what a move that is [`Refusal::NotAllowed`] comes to for an agent.
    pub fn resign(&mut self) {
        self.now.stage = Stage::Lost;
    }

    /// The moves that the guest may make. They are fewer than the legal ones in a formation or a region, and
    /// where the run is about a player who does not choose freely.
    pub fn options(&self) -> Result<Vec<Move>> {
        Ok(self.replies()?.into_iter().map(|(towards, ..)| towards).collect())
    }

    fn replies(&self) -> Result<Vec<Reply>> {
        let replies = self.rules().replies(&self.now.board, self.now.phase);
        match &self.proof {
            _ if self.now.stage != Stage::Move => Ok(Vec::new()),
            // A proof against the best player has an answer to every move.
            Some(proof) if self.rules().player != Player::Best => in_proof(proof, replies),
            _ => Ok(replies),
        }
    }

    /// Makes the guest's move, and the spawn that follows it.
    pub fn press(&mut self, towards: Move) -> Result<Option<Refusal>> {
        if self.now.stage != Stage::Move || self.now.board.slide(towards).is_none() {
            return Ok(Some(Refusal::Illegal));
        }
        let Some(reply) = self.replies()?.into_iter().find(|reply| reply.0 == towards) else {
            return Ok(Some(Refusal::NotAllowed));
        };
        self.past.push(self.now.clone());
        self.slide(reply);
        if self.now.stage == Stage::Spawn {
            match &self.proof {
                Some(proof) => {
                    let spawn = adversary_spawn(proof, &self.now.board, self.now.phase)?;
                    self.spawn(spawn.ok_or_else(gap)?);
                }
                None => self.deal(),
            }
            self.offer_state()?;
        }
        Ok(None)
    }

    /// Makes the guest's spawn, and the proof's move if one follows.
    pub fn place(&mut self, cell: usize, tile: Tile) -> Result<Option<Refusal>> {
        let is_free = self.now.board.get(cell).is_none() && self.rules().may_spawn_in(cell);
        if self.now.stage != Stage::Spawn || !is_free || !self.tiles().contains(&tile) {
            return Ok(Some(Refusal::Illegal));
        }
        self.past.push(self.now.clone());
        self.spawn((cell, tile));
        self.offer_state().map(|()| None)
    }

    /// Takes back the guest's last move or spawn, and all that followed it.
    pub fn undo(&mut self) {
        if let Some(moment) = self.past.pop() {
            self.replay.play.turns.truncate(moment.moves);
            self.now = moment;
            self.record_board();
        }
    }

    /// Hands a state to the player. If that is the proof, it moves at once.
    fn offer_state(&mut self) -> Result<()> {
        let (rules, now) = (&self.replay.rules, &mut self.now);
        let mut replies = rules.replies(&now.board, now.phase);
        now.stage = match () {
            () if now.opening_left > 0 => Stage::Spawn,
            () if rules.is_won(&now.board) => Stage::Won,
            () if replies.is_empty() => Stage::Lost,
            () => Stage::Move,
        };
        let is_proofs_turn = self.now.stage == Stage::Move && self.guest_places_tiles();
        let Some(proof) = self.proof.as_ref().filter(|_| is_proofs_turn) else { return Ok(()) };
        if rules.player == Player::Any {
            self.now.random.shuffle(&mut replies);
        }
        let winning = replies.iter().copied().find(|(_, after, _)| rules.is_won(after));
        let reply = winning.or(in_proof(proof, replies)?.first().copied()).ok_or_else(gap)?;
        self.slide(reply);
        Ok(())
    }

    fn deal(&mut self) {
        let spawn = self.replay.rules.random_spawn(&self.now.board, &mut self.now.random);
        self.spawn(spawn);
    }

    fn spawn(&mut self, (cell, tile): (usize, Tile)) {
        let now = &mut self.now;
        (now.board, now.spawned) = (now.board.with(cell, Some(tile)), Some(cell));
        now.opening_left = now.opening_left.saturating_sub(1);
        self.record_board();
    }

    fn slide(&mut self, (towards, after, phase): Reply) {
        let now = &mut self.now;
        now.score += now.board.gain(&after);
        (now.board, now.phase, now.moves, now.spawned) = (after, phase, now.moves + 1, None);
        now.stage = if self.replay.rules.is_won(&after) { Stage::Won } else { Stage::Spawn };
        self.replay.play.push(towards, after);
    }

    /// Makes the replay end on the board as it is now.
    fn record_board(&mut self) {
        let play = &mut self.replay.play;
        let last = play.turns.last_mut().map_or(&mut play.start, |turn| &mut turn.board);
        *last = self.now.board;
    }
}

/// The cell and the tile with which a proof of `not-always` answers this afterstate. Of the spawns that keep
/// the player within the proof, it is the one that leaves the fewest moves. `None` if there is none.
pub fn adversary_spawn(proof: &Advisor, after: &Grid, phase: usize) -> Result<Option<(usize, Tile)>> {
    let (rules, mut answers) = (&proof.rules, Vec::new());
    for state in rules.spawns(after, after.sum()).filter(|state| !rules.is_won(state)) {
        let replies = rules.replies(&state, phase);
        let (all, lost) = (replies.len(), in_proof(proof, replies)?.len());
        if lost == all || rules.player == Player::Any && lost > 0 {
            let cell = (0..rules.shape.cells()).find(|&cell| after.get(cell) != state.get(cell));
            answers.extend(cell.and_then(|cell| Some((all, cell, state.get(cell)?))));
        }
    }
    Ok(answers.into_iter().min().map(|(_, cell, tile)| (cell, tile)))
}

/// The replies from which the proof goes on.
fn in_proof(proof: &Advisor, replies: Vec<Reply>) -> Result<Vec<Reply>> {
    let mut kept = Vec::new();
    for reply @ (_, after, phase) in replies {
        if !proof.rules.is_won(&after) && proof.is_in_proof(&after, phase)? {
            kept.push(reply);
        }
    }
    Ok(kept)
}

fn gap() -> Error {
    Error::Contradiction("the stored strategy has no answer here, so it is not that of this run".into())
}
