//! What a finished run says of each move in a position.

use std::path::Path;

use crate::certificate::{Proof, Standing, Strategy};
use crate::verdict::Verdict;
use crate::{odds, verdict};
use expectimax::{Chance, Goal, Table, Worth};
use rules::text::join;
use rules::{Grid, Move, Player, Rules, Tile};
use runtime::error::{Error, Result};
use store::Folder;

pub struct Advisor {
    /// Where play goes on to the end, the target is out of reach.
    pub rules: Rules,
    pub source: Source,
}

pub enum Source {
    Proof(Proof, Strategy),
    Odds(Goal, Table),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Verdict(Verdict),
    Worth(Worth),
}

pub struct Advice {
    /// Every legal move. `None` for an average that the run does not have.
    pub moves: Vec<(Move, Option<Value>)>,
    pub best: Option<Move>,
    pub is_covered: bool,
}

impl Advisor {
    /// A run for the largest tile has two proofs. `target` picks one, or else `prefers_win` does.
    pub fn open(path: &Path, target: Option<Tile>, prefers_win: bool) -> Result<Self> {
        let (folder, name) = (Folder::look_at(path), path.display());
        let refuse = |why: String| Err(Error::Usage(why));
        if folder.holds::<odds::Checkpoint>() {
            let checkpoint: odds::Checkpoint = folder.checkpoint()?;
            let (question, goal) = (&checkpoint.question, checkpoint.question.goal);
            if let Goal::Count { .. } = goal {
                return refuse(format!("{name} holds a count, which has no values. Run `odds` for those"));
            } else if !checkpoint.is_finished() {
                return refuse(format!("{name} has not finished: `solve2048 resume` goes on with it"));
            } else if target.is_some_and(|target| question.setup.target != Some(target.value())) {
                return refuse(format!(
                    "target: {name} holds another question: `{}`",
                    question.spelling().command()
                ));
            }
            let rules = question.setup.validate().map_err(runtime::error::Error::usage)?;
            let rules = if goal == Goal::Score { rules.with_target(Tile::OUT_OF_REACH) } else { rules };
            let table = Table::open(&folder, question.game()?, checkpoint.snapshot)?;
            return Ok(Self { rules, source: Source::Odds(goal, table) });
        }
        let checkpoint: verdict::Checkpoint = folder.checkpoint()?;
        let fitting =
            checkpoint.decisive_proofs().filter(|proof| target.is_none_or(|target| proof.target == target));
        let Some(proof) = fitting.max_by_key(|proof| proof.is_always == prefers_win) else {
            return refuse(match join(checkpoint.decisive_proofs().map(|proof| proof.target), " and ") {
                kept if kept.is_empty() => format!(
                    "{name} has kept no strategy. Unless its method is coarse, `solve2048 resume` with --certificate makes one"
                ),
                kept => format!("target: {name} has a strategy only for {kept}"),
            });
        };
        let rules = checkpoint
            .question
            .setup
            .validate()
            .map_err(runtime::error::Error::usage)?
            .with_target(proof.target);
        let strategy = Strategy::open(&folder, &rules, proof).map_err(|why| {
            Error::Failed(format!("{why}. `solve2048 resume` with --certificate makes a lost strategy again"))
        })?;
        Ok(Self { rules, source: Source::Proof(proof.clone(), strategy) })
    }

    pub fn advise(&self, state: &Grid) -> Result<Advice> {
        let is_over = self.rules.is_lost_by_filling(state) && !self.rules.is_won(state);
        let legal = Move::ALL.into_iter().filter(|_| !is_over).filter_map(|to| Some((to, state.slide(to)?)));
        match &self.source {
            Source::Proof(proof, _) => self.by_proof(proof, legal),
            Source::Odds(goal, table) => self.by_odds(*goal, table, state, legal),
        }
    }

    /// Whether the strategy goes on from this afterstate, which has not won.
    pub fn is_in_proof(&self, afterstate: &Grid, phase: usize) -> Result<bool> {
        Ok(self.standing(afterstate, phase)? == Some(Standing::InProof))
    }

    fn standing(&self, afterstate: &Grid, phase: usize) -> Result<Option<Standing>> {
        match &self.source {
            Source::Proof(_, strategy) => strategy.standing(afterstate, phase),
            Source::Odds(..) => Ok(None),
        }
    }

    fn by_proof(&self, proof: &Proof, legal: impl Iterator<Item = (Move, Grid)>) -> Result<Advice> {
        let mut ranked = Vec::new();
        for (towards, after) in legal {
            // A position does not show the place in a list of keys, so every place of this key must agree.
            let phases = match &self.rules.player {
                Player::Keys(keys) => (0..keys.len())
                    .filter(|&at| keys[at] == towards)
                    .map(|at| (at + 1) % keys.len())
                    .collect(),
                _ => vec![0],
            };
            let is_won = self.rules.is_won(&after);
            let standings = phases.iter().filter(|_| !is_won).map(|&phase| self.standing(&after, phase));
            let standings = standings.collect::<Result<Vec<_>>>()?;
            let agreed = standings
                .first()
                .copied()
                .flatten()
                .filter(|&first| standings.iter().all(|&each| each == Some(first)));
            ranked.push(match agreed {
                _ if is_won => (0, towards, Verdict::Always),
                Some(Standing::InProof) if proof.is_always => (1, towards, Verdict::Always),
                Some(Standing::Safe) => (2, towards, Verdict::Always),
                None => (3, towards, Verdict::Unknown),
                Some(Standing::InProof | Standing::Lost) => (4, towards, Verdict::NotAlways),
            });
        }
        let is_covered = ranked.is_empty() || ranked.iter().any(|&(.., verdict)| verdict != Verdict::Unknown);
        Ok(Advice {
            best: ranked
                .iter()
                .min_by_key(|&&(rank, ..)| rank)
                .map(|&(_, towards, _)| towards)
                .filter(|_| is_covered),
            moves: ranked
                .into_iter()
                .map(|(_, towards, verdict)| (towards, Some(Value::Verdict(verdict))))
                .collect(),
            is_covered,
        })
    }

    fn by_odds(
        &self,
        goal: Goal,
        table: &Table,
        state: &Grid,
        legal: impl Iterator<Item = (Move, Grid)>,
    ) -> Result<Advice> {
        let (won, dropped) = match goal {
            Goal::Bounds { .. } => {
                (Worth::Bounds(Chance::WON, Chance::WON), Some(Worth::Bounds(Chance::LOST, Chance::WON)))
            }
            _ => (Worth::Probability(Chance::WON), None),
        };
        let worth = |(towards, after)| {
            Ok((towards, if self.rules.is_won(&after) { Some(won) } else { table.worth(state, towards)? }))
        };
        let mut moves: Vec<_> = legal.map(worth).collect::<Result<_>>()?;
        if moves.iter().any(|(_, worth)| worth.is_some()) {
            moves.iter_mut().for_each(|(_, worth)| *worth = worth.or(dropped));
        }
        let is_covered = moves.iter().all(|(_, worth)| worth.is_some())
            || moves.iter().any(|&(_, worth)| worth == Some(won));
        let best = moves.iter().copied().reduce(|best, next| if next.1 > best.1 { next } else { best });
        Ok(Advice {
            best: best.filter(|_| is_covered).map(|(towards, _)| towards),
            moves: moves.into_iter().map(|(towards, worth)| (towards, worth.map(Value::Worth))).collect(),
            is_covered,
        })
    }
}
