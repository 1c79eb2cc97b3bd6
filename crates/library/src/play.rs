//! A *match* is a game between a person and a finished run, with undo. It knows nothing of terminals.

use fastrand::Rng;

use crate::advisor::{Advice, Advisor, Source};
use rules::{Grid, Move, Player, Tile, notation};
use runtime::error::{Error, Result};

/// What the person does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Move,
    Spawn,
    Won,
    Lost,
}

/// What came of the person's last try.
pub enum Remark {
    Illegal,
    /// The claim is about a list of keys or a careless player, and follows only this move.
    OffTheProof(Move),
    /// With what the run says of the position that the move was made in.
    Moved(Move, Advice),
    Answered(Move),
}

#[derive(Clone)]
pub struct Moment {
    pub board: Grid,
    pub turn: Turn,
    pub score: u64,
    pub moves: u64,
    /// The cell of the last spawn, while that tile is still there.
    pub spawned: Option<usize>,
    phase: usize,
    opening_left: usize,
    /// An undo takes the dice back too, so it cannot be used to roll again.
    random: Rng,
}

pub struct Match {
    pub advisor: Advisor,
    pub now: Moment,
    past: Vec<Moment>,
}

impl Match {
    pub fn new(advisor: Advisor, seed: u64) -> Result<Self> {
        let rules = &advisor.rules;
        let chosen = match &advisor.source {
            Source::Proof(proof, _) => {
                proof.start.as_ref().and_then(|start| notation::parse(start, None).ok())
            }
            Source::Odds(..) => None,
        };
        let start = rules.from.or(chosen);
        let now = Moment {
            board: start.unwrap_or(Grid::empty(rules.shape)),
            turn: Turn::Spawn,
            score: 0,
            moves: 0,
            spawned: None,
            phase: 0,
            opening_left: if start.is_some() { 0 } else { rules.start_tiles },
            random: Rng::with_seed(seed),
        };
        let mut game = Self { advisor, now, past: Vec::new() };
        while game.now.opening_left > 0 && !game.places_tiles() {
            game.deal();
        }
        game.offer_state()?;
        Ok(game)
    }

    /// Whether the person is the adversary.
    pub fn places_tiles(&self) -> bool {
        matches!(&self.advisor.source, Source::Proof(proof, _) if proof.is_always)
    }

    pub fn tiles(&self) -> &[Tile] {
        self.advisor.rules.spawn.tiles_at(self.now.board.sum())
    }

    pub fn undo(&mut self) {
        if let Some(moment) = self.past.pop() {
            self.now = moment;
        }
    }

    pub fn press(&mut self, towards: Move) -> Result<Remark> {
        let (rules, state) = (&self.advisor.rules, self.now.board);
        let mut replies = rules.replies(&state, self.now.phase);
        if self.now.turn != Turn::Move || state.slide(towards).is_none() {
            return Ok(Remark::Illegal);
        }
        let has_proof = matches!(self.advisor.source, Source::Proof(..));
        if has_proof {
            replies = self.in_proof(replies)?;
        }
        let Some(&(_, after, phase)) = replies.iter().find(|reply| reply.0 == towards) else {
            return Ok(Remark::OffTheProof(replies.first().ok_or_else(gap)?.0));
        };
        let advice = self.advisor.advise(&state)?;
        self.past.push(self.now.clone());
        self.slide(after, phase);
        if self.now.turn == Turn::Spawn {
            if has_proof {
                self.refute()?
            } else {
                self.deal()
            }
            self.offer_state()?;
        }
        Ok(Remark::Moved(towards, advice))
    }

    /// `None` while the opening goes on, and when the spawn ends the game.
    pub fn place(&mut self, cell: usize, tile: Tile) -> Result<Option<Remark>> {
        let is_free = self.now.board.get(cell).is_none() && self.advisor.rules.may_spawn_in(cell);
        if self.now.turn != Turn::Spawn || !is_free || !self.tiles().contains(&tile) {
            return Ok(Some(Remark::Illegal));
        }
        self.past.push(self.now.clone());
        self.spawn(cell, tile);
        Ok(self.offer_state()?.map(Remark::Answered))
    }

    /// Hands a state to the player. If that is the proof, it moves at once.
    fn offer_state(&mut self) -> Result<Option<Move>> {
        let (rules, now) = (&self.advisor.rules, &mut self.now);
        let mut replies = rules.replies(&now.board, now.phase);
        now.turn = match () {
            () if now.opening_left > 0 => Turn::Spawn,
            () if rules.is_won(&now.board) => Turn::Won,
            () if replies.is_empty() => Turn::Lost,
            () => Turn::Move,
        };
        if now.turn != Turn::Move || !self.places_tiles() {
            return Ok(None);
        }
        if rules.player == Player::Any {
            self.now.random.shuffle(&mut replies);
        }
        let winning = replies.iter().copied().find(|(_, after, _)| rules.is_won(after));
        let (towards, after, phase) = winning.or(self.in_proof(replies)?.first().copied()).ok_or_else(gap)?;
        self.slide(after, phase);
        Ok(Some(towards))
    }

    fn in_proof(&self, replies: Vec<(Move, Grid, usize)>) -> Result<Vec<(Move, Grid, usize)>> {
        let mut kept = Vec::new();
        for reply @ (_, after, phase) in replies {
            if !self.advisor.rules.is_won(&after) && self.advisor.is_in_proof(&after, phase)? {
                kept.push(reply);
            }
        }
        Ok(kept)
    }

    /// Makes the spawn that leaves the fewest moves, of those that keep the player in the proof.
    fn refute(&mut self) -> Result<()> {
        let (rules, after) = (&self.advisor.rules, self.now.board);
        let mut refutations = Vec::new();
        for state in rules.spawns(&after, after.sum()).filter(|state| !rules.is_won(state)) {
            let replies = rules.replies(&state, self.now.phase);
            let (all, lost) = (replies.len(), self.in_proof(replies)?.len());
            if lost == all || rules.player == Player::Any && lost > 0 {
                let cell = (0..rules.shape.cells()).find(|&cell| after.get(cell) != state.get(cell));
                refutations.extend(cell.and_then(|cell| Some((all, cell, state.get(cell)?))));
            }
        }
        let (_, cell, tile) = refutations.into_iter().min().ok_or_else(gap)?;
        self.spawn(cell, tile);
        Ok(())
    }

    fn deal(&mut self) {
        let (rules, now) = (&self.advisor.rules, &mut self.now);
        let free: Vec<usize> = (0..rules.shape.cells())
            .filter(|&cell| now.board.get(cell).is_none() && rules.may_spawn_in(cell))
            .collect();
        let (cell, tile) =
            (free[now.random.usize(..free.len())], rules.spawn.roll(now.board.sum(), &mut now.random));
        self.spawn(cell, tile);
    }

    fn spawn(&mut self, cell: usize, tile: Tile) {
        let now = &mut self.now;
        (now.board, now.spawned) = (now.board.with(cell, Some(tile)), Some(cell));
        now.opening_left = now.opening_left.saturating_sub(1);
    }

    fn slide(&mut self, after: Grid, phase: usize) {
        let now = &mut self.now;
        now.score += now.board.gain(&after);
        (now.board, now.phase, now.moves, now.spawned) = (after, phase, now.moves + 1, None);
        now.turn = if self.advisor.rules.is_won(&after) { Turn::Won } else { Turn::Spawn };
    }
}

fn gap() -> Error {
    Error::Contradiction("the stored strategy has no answer here, so it is not that of this run".into())
}
