//! Look-ups in a finished run, or estimates by the look-ahead: what is each move worth in this position?

mod estimating;
mod opening;

use certificate::{Proof, Standing, Strategy};
pub use estimating::Effort;
use expectimax::{Chance, Goal, Lookup, Table, Worth};
use lookahead::{Lookahead, Outlook};
pub use opening::Opening;
use rayon::prelude::*;
use results::Verdict;
use rules::{Grid, Move, Player, Rules, Symmetry, keywords};
use runtime::error::{Error, Result};

use crate::large_tiles::as_in_table;

/// Positions that one thread looks up together. The more they are, the more often two share a block of the table.
const BATCH: usize = 1 << 17;

/// The values of a finished run, to look positions up in, or else the estimates of a look-ahead.
pub struct Advisor {
    /// Where play goes on to the end, the target is out of reach.
    pub rules: Rules,
    pub(crate) source: Source,
}

/// Where the values come from.
#[allow(clippy::large_enum_variant, reason = "a run has one")]
pub(crate) enum Source {
    Proof(Proof, Strategy),
    Odds(Goal, Table),
    Lookahead(Lookahead, Effort),
}

/// What one move is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoveValue {
    /// From a proof: whether the target is reached after this move, whatever tiles appear.
    Verdict(Verdict),
    /// From a run of odds.
    Worth(Worth),
    /// From the look-ahead. Nothing is proved of it.
    Estimate(Outlook),
}

keywords! {
    /// What the values of a run mean.
    #[derive(Default)]
    pub enum Measure {
        /// The exact probability of the target.
        #[default]
        Probability = "probability",
        /// A lower bound on the probability.
        AtLeast = "probability_at_least",
        /// The points still to come, with those of the move itself.
        Score = "expected_score",
        /// A verdict. As a number it is 1 for `always`, and 0 for `not-always`.
        Verdict = "verdict",
        /// An [`Outlook`], which is not proved.
        Estimate = "estimate",
    }
}

keywords! {
    /// What a run can say of a position as a whole.
    pub enum Status {
        /// It knows what the best move is worth.
        Covered = "covered",
        /// The run never needed the position, and has no value for it.
        NotCovered = "not-covered",
        /// The position already holds the target.
        Won = "won",
        /// There is no move.
        Lost = "lost",
    }
}

/// What a run says of one position.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// Every legal move. `None` for odds that the run does not have.
    pub moves: Vec<(Move, Option<MoveValue>)>,
    /// Those of them that the run's region or list of keys does not allow.
    pub forbidden: Vec<Move>,
    /// `None` unless the run knows a move that is worth something: no move is best when all of them lose.
    pub best: Option<Move>,
    /// Whether the run covers the position, and whether the game is over.
    pub status: Status,
}

impl std::fmt::Debug for Advisor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Advisor").field("rules", &self.rules).finish_non_exhaustive()
    }
}

impl Advisor {
    /// Whether its odds are lower bounds, with no upper bounds to go with them.
    pub fn gives_lower_bounds(&self) -> bool {
        matches!(&self.source, Source::Odds(_, table) if table.gives_lower_bounds())
    }

    /// What the whole game is worth, if this is a run of odds.
    pub fn worth_of_the_game(&self) -> Option<Worth> {
        if let Source::Odds(_, table) = &self.source { table.answer() } else { None }
    }

    /// What its values mean.
    pub fn measure(&self) -> Measure {
        match self.source {
            Source::Proof(..) => Measure::Verdict,
            Source::Lookahead(..) => Measure::Estimate,
            Source::Odds(Goal::Score, _) => Measure::Score,
            Source::Odds(Goal::Bounds { .. }, _) => Measure::AtLeast,
            Source::Odds(..) if self.gives_lower_bounds() => Measure::AtLeast,
            Source::Odds(..) => Measure::Probability,
        }
    }

    /// Whether it is a proof of `not-always`, and so can choose the spawns that prevent the target.
    pub fn has_adversary(&self) -> bool {
        matches!(&self.source, Source::Proof(proof, _) if !proof.is_always)
    }

    /// The value of each move, in a position with the player to move. A board of another size is an error.
    /// A formation also takes the board of a real game, if its largest tiles act as the large ones.
    pub fn advise(&self, state: &Grid) -> Result<Advice> {
        Ok(self.advise_batch(std::slice::from_ref(state))?.remove(0))
    }

    /// The same for many positions, on the threads of the caller's pool, and far faster than one by one.
    pub fn advise_all(&self, states: &[Grid]) -> Result<Vec<Advice>> {
        let batches: Vec<_> =
            states.par_chunks(BATCH).map(|batch| self.advise_batch(batch)).collect::<Result<_>>()?;
        Ok(batches.into_iter().flatten().collect())
    }

    /// Whether the strategy goes on from this afterstate, which has not won.
    pub(crate) fn is_in_proof(&self, afterstate: &Grid, phase: usize) -> Result<bool> {
        let Source::Proof(_, strategy) = &self.source else { return Ok(false) };
        Ok(strategy.standings(&[(*afterstate, phase)])? == [Some(Standing::InProof)])
    }

    pub(crate) fn advise_batch(&self, states: &[Grid]) -> Result<Vec<Advice>> {
        if let Some(other) = states.iter().map(Grid::shape).find(|&shape| shape != self.rules.shape) {
            return Err(Error::Usage(format!(
                "the position is {other}, but the run is for {}",
                self.rules.shape
            )));
        }
        let states =
            &Vec::from_iter(states.iter().map(|state| as_in_table(&self.rules, state).unwrap_or(*state)));
        let mut advice = match &self.source {
            Source::Proof(proof, strategy) => self.by_proof(proof, strategy, states),
            Source::Odds(goal, table) => self.by_odds(*goal, table, states),
            Source::Lookahead(lookahead, effort) => Ok(self.by_looking_ahead(lookahead, *effort, states)),
        }?;
        let can_press = |&towards: &Move| !self.rules.player.phases_after(towards).is_empty();
        for (advice, state) in advice.iter_mut().zip(states) {
            advice.status = match () {
                // An empty board is no state, though it has no legal move.
                () if state.tiles().next().is_none() => Status::NotCovered,
                () if self.rules.is_won(state) => Status::Won,
                () if !advice.moves.iter().any(|(towards, _)| can_press(towards)) => Status::Lost,
                () => advice.status,
            };
            advice.best = advice.best.filter(|_| advice.status == Status::Covered);
        }
        Ok(advice)
    }

    /// Every move that changes the board, whichever keys the run's player presses.
    fn legal_moves(&self, state: &Grid) -> impl Iterator<Item = (Move, Grid)> {
        let is_over = self.rules.is_lost_by_filling(state) && !self.rules.is_won(state);
        Move::ALL.into_iter().filter(move |_| !is_over).filter_map(|to| Some((to, state.slide(to)?)))
    }

    fn by_proof(&self, proof: &Proof, strategy: &Strategy, states: &[Grid]) -> Result<Vec<Advice>> {
        let phases = Move::ALL.map(|towards| self.rules.player.phases_after(towards));
        let legal = Vec::from_iter(states.iter().map(|state| Vec::from_iter(self.legal_moves(state))));
        let open = legal.iter().flatten().filter(|(_, after)| !self.rules.is_won(after));
        let queries = open
            .flat_map(|&(towards, after)| phases[towards as usize].iter().map(move |&phase| (after, phase)));
        let standings = strategy.standings(&Vec::from_iter(queries))?;

        let mut unread = &standings[..];
        // With the verdict goes a preference among winning moves: at once, then along the proof, then any other.
        let mut judge = |(towards, after): (Move, Grid)| {
            if self.rules.is_won(&after) {
                return (towards, Verdict::Always, 0);
            }
            let own;
            (own, unread) = unread.split_at(phases[towards as usize].len());
            match own.first().filter(|&first| own.iter().all(|each| each == first)).copied().flatten() {
                Some(Standing::InProof) if proof.is_always => (towards, Verdict::Always, 1),
                Some(Standing::Safe) => (towards, Verdict::Always, 2),
                Some(Standing::InProof | Standing::Lost) => (towards, Verdict::NotAlways, 0),
                None => (towards, Verdict::Unknown, 0),
            }
        };
        let advise = |legal: Vec<(Move, Grid)>| {
            let judged = Vec::from_iter(legal.into_iter().map(&mut judge));
            let winning = judged.iter().filter(|(_, verdict, _)| *verdict == Verdict::Always);
            let best = winning.min_by_key(|(.., preference)| preference).map(|&(towards, ..)| towards);
            let is_covered =
                best.is_some() || judged.iter().all(|(_, verdict, _)| *verdict == Verdict::NotAlways);
            let moves =
                judged.iter().map(|&(towards, verdict, _)| (towards, Some(MoveValue::Verdict(verdict))));
            Advice::new(moves.collect(), best, is_covered)
        };
        Ok(legal.into_iter().map(advise).collect())
    }

    fn by_odds(&self, goal: Goal, table: &Table, states: &[Grid]) -> Result<Vec<Advice>> {
        let advise = |(state, found): (&Grid, [Lookup; 4])| {
            let has_any = found.iter().any(|found| matches!(found, Lookup::Worth(_)));
            let worth = |towards: Move| match found[towards as usize] {
                Lookup::Worth(worth) => Some(worth),
                // A board that a beam or a grown region left out may be worth anything.
                Lookup::NotCovered if has_any && matches!(goal, Goal::Bounds { .. } | Goal::Grown { .. }) => {
                    Some(Worth::Bounds(Chance::LOST, Chance::WON))
                }
                _ => None,
            };
            let legal = Move::ALL.into_iter().filter(|&towards| found[towards as usize] != Lookup::Illegal);
            let (forbidden, allowed): (Vec<_>, Vec<_>) =
                legal.clone().partition(|&towards| found[towards as usize] == Lookup::Forbidden);
            let best = allowed
                .iter()
                .copied()
                .reduce(|best, next| if worth(next) > worth(best) { next } else { best });
            let is_covered = match best.map(worth) {
                Some(Some(Worth::Probability(Chance::WON) | Worth::Bounds(Chance::WON, _))) => true,
                // A list of keys never makes most moves.
                Some(_) if self.rules.player != Player::Best => has_any,
                Some(_) => allowed.iter().all(|&towards| worth(towards).is_some()),
                // To have no allowed move loses a formation, and says nothing of the real game.
                None => {
                    let mut images = Symmetry::of(state.shape()).into_iter().map(|turn| turn.image(state));
                    self.rules
                        .formation
                        .as_ref()
                        .is_some_and(|formation| images.any(|image| formation.fits(&image)))
                }
            };
            // A list of keys leaves no choice, and its moves' values belong to different places in it.
            let best = best.filter(|_| self.rules.player == Player::Best).filter(|&best| {
                !matches!(
                    worth(best),
                    Some(Worth::Probability(Chance::LOST) | Worth::Bounds(Chance::LOST, _))
                )
            });
            let moves = legal.map(|towards| (towards, worth(towards).map(MoveValue::Worth)));
            Advice { forbidden, ..Advice::new(moves.collect(), best, is_covered) }
        };
        Ok(states.iter().zip(table.moves(states)?).map(advise).collect())
    }
}

impl Advice {
    fn new(moves: Vec<(Move, Option<MoveValue>)>, best: Option<Move>, is_covered: bool) -> Self {
        Self {
            moves,
            forbidden: Vec::new(),
            best,
            status: if is_covered { Status::Covered } else { Status::NotCovered },
        }
    }

    /// `None` for a move that is not legal, or whose odds the run does not have.
    pub fn value(&self, towards: Move) -> Option<MoveValue> {
        self.moves.iter().find(|(each, _)| *each == towards)?.1
    }
}
