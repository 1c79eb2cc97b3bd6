//! Measures an *agent*: a program in any language that reads a position a line, and writes a move a line.
//!
//! A move's *regret* is how much less it is worth than the best move. Summed over a game, its mean is exactly
//! what the agent falls short of best play by. It varies far less from game to game than winning does.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use rules::{Grid, Move};
use runtime::error::{Error, Result};
use serde::Serialize;

use super::agent_process::{AgentProcess, Reply};
use super::live::{Match, Refusal, Stage};
use super::replay::Replay;
use super::values::Values;
use crate::advisor::{Advisor, Measure, Status};
use crate::large_tiles::faces;

pub struct Trial {
    /// A command line for the shell.
    pub command: String,
    pub games: u64,
    /// Game n has the tiles of `seed + n - 1`, so any game can be played again alone.
    pub seed: u64,
    /// The longest wait for one move.
    pub move_time: Duration,
}

#[derive(Default, Serialize)]
pub struct TrialReport {
    /// Those that were played to their end: fewer than were asked for, if the trial was interrupted.
    pub games: u64,
    pub won: u64,
    /// Of a game's summed regret. `None` against a proof, where no move is better than another, and where
    /// the run does not settle the regret of a move that was made.
    pub mean_regret: Option<f64>,
    /// The standard error of that mean.
    pub mean_regret_error: Option<f64>,
    /// What best play is worth from the same openings: the mean of their values. `None` for estimates.
    pub best_value: Option<f64>,
    pub mean_score: Option<f64>,
    pub moves: u64,
    /// The moves that are proved to be worth less than the best, or that the look-ahead rates clearly lower.
    pub mistakes: u64,
    /// The moves that the run has no value for.
    pub not_covered: u64,
    /// The moves whose regret is open, as the run has only bounds for them.
    pub only_bounded: u64,
    /// The games that were lost by a move out of the run's formation or region.
    pub left_table: u64,
    pub measure: Measure,
    pub seed: u64,
    /// The game with the most proved regret, or against a proof the one with the highest score.
    #[serde(skip)]
    pub notable_game: Option<Replay>,
}

/// A game that the agent has played to its end.
struct Played {
    game: Match,
    /// The last move, if it left the formation or the region. It loses the game, and is not in the replay.
    leaving: Option<Move>,
}

impl Trial {
    /// Setting `cancel` ends it early, with the games that are finished by then.
    pub fn run(&self, advisor: &Arc<Advisor>, cancel: &AtomicBool) -> Result<TrialReport> {
        let has_regret = Match::for_agent(advisor, self.seed)?.has_random_tiles();
        let mut outcome =
            TrialReport { measure: advisor.measure(), seed: self.seed, ..TrialReport::default() };
        let (mut regrets, mut openings) = (Vec::new(), Vec::new());
        let (mut points, mut most_notable) = (0, f64::NEG_INFINITY);
        let mut agent = AgentProcess::start(&self.command)?;
        for number in 1..=self.games {
            let game = Match::for_agent(advisor, self.seed.wrapping_add(number - 1))?;
            let Some(played) = self.play(&mut agent, game, number, cancel)? else { break };
            let mut regret = None;
            if has_regret {
                let values = Values::of_all(advisor, &Vec::from_iter(played.game.replay.boards()))?;
                regret = Some(outcome.judge(&values, &played));
                openings.push(values[0].top().unwrap_or(f64::from(values[0].status == Status::Won)));
            }
            let Played { game, leaving } = played;
            outcome.games += 1;
            outcome.won += u64::from(game.now.stage == Stage::Won);
            outcome.moves += game.now.moves as u64 + u64::from(leaving.is_some());
            outcome.left_table += u64::from(leaving.is_some());
            points += game.now.score;
            regrets.extend(regret);
            let notability = regret.unwrap_or(game.now.score as f64);
            if notability > most_notable {
                (most_notable, outcome.notable_game) = (notability, Some(game.replay));
            }
        }
        if outcome.games == self.games {
            agent.finish();
        }
        outcome.mean_score = (outcome.games > 0).then(|| points as f64 / outcome.games as f64);
        if outcome.not_covered == 0 {
            outcome.best_value = mean_and_error(&openings).0.filter(|_| outcome.measure != Measure::Estimate);
            if outcome.only_bounded == 0 {
                (outcome.mean_regret, outcome.mean_regret_error) = mean_and_error(&regrets);
            }
        }
        Ok(outcome)
    }

    /// `None` if it was interrupted.
    fn play(
        &self,
        agent: &mut AgentProcess,
        mut game: Match,
        number: u64,
        cancel: &AtomicBool,
    ) -> Result<Option<Played>> {
        while game.now.stage == Stage::Move {
            let (position, move_number) = (as_json(&game.now.board), game.now.moves + 1);
            let fault = |what: String| {
                Error::Failed(format!(
                    "game {number}, move {move_number}, position {position}: the agent {what}"
                ))
            };
            let line = match agent.ask(&position, self.move_time, cancel) {
                Reply::Line(line) => line,
                Reply::Interrupted => return Ok(None),
                Reply::TooLate => {
                    return Err(fault(format!(
                        "gave no move within {}. It must end each move with a new line and flush its output; \
                         --move-time allows longer",
                        humantime::format_duration(self.move_time)
                    )));
                }
                Reply::Gone(Some(status)) => return Err(fault(format!("exited without a move ({status})"))),
                Reply::Gone(None) => return Err(fault("closed its output without a move".into())),
            };
            let towards = line.trim().trim_matches('"').parse().map_err(|_| {
                fault(format!(
                    "wrote {:?}, which is not left, right, up or down. Other output belongs on standard error",
                    line.trim()
                ))
            })?;
            match game.press(towards)? {
                None => {}
                Some(Refusal::NotAllowed) => return Ok(Some(Played { game, leaving: Some(towards) })),
                Some(Refusal::Illegal) => {
                    return Err(fault(format!("played {towards}, an illegal move: it changes nothing")));
                }
            }
        }
        Ok(Some(Played { game, leaving: None }))
    }
}

impl TrialReport {
    /// Counts the game's mistakes, and gives the sum of its proved regrets. `values` are those of all its boards.
    fn judge(&mut self, values: &[Values], Played { game, leaving }: &Played) -> f64 {
        let (moves, mut sum) = (game.replay.moves().map(|(_, towards)| towards).chain(*leaving), 0.0);
        for (values, towards) in values.iter().zip(moves) {
            self.mistakes += u64::from(values.is_mistake(towards));
            match values.regret_bounds(towards) {
                Some((least, _)) => {
                    sum += least;
                    self.only_bounded += u64::from(values.regret(towards).is_none());
                }
                None => self.not_covered += 1,
            }
        }
        sum
    }
}

/// A list of rows of face values, with 0 for an empty cell.
fn as_json(board: &Grid) -> String {
    let faces = Vec::from_iter(faces(board));
    serde_json::json!(Vec::from_iter(faces.chunks(board.shape().columns()))).to_string()
}

fn mean_and_error(samples: &[f64]) -> (Option<f64>, Option<f64>) {
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count;
    let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / (count - 1.0);
    ((count > 0.0).then_some(mean), (count > 1.0).then(|| (variance / count).sqrt()))
}
