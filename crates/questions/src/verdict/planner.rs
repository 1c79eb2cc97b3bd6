//! Which attempts a question allows, and which of them comes next.

use results::{Method, Verdict};
use rules::{Grid, Player, Rules, Tile};
use runtime::control::{Control, Pause, Step};
use sweep::{CoarsePass, Estimate, ExactPass, Game, PLANNED_ROUNDS, Pass, PastHorizon};

use super::attempt::{Attempt, Engine};
use super::history::History;
use super::question::VerdictQuestion;
use super::{horizons, recorded};
use crate::cost::Machine;

/// `auto` first searches this many afterstates, which settles small games in a fraction of a second.
pub const QUICK_BUDGET: u64 = 100_000;
/// For lines, positions and careless players proofs tend to be small, so a longer search comes before a long sweep.
const LONG_BUDGET: u64 = 30_000_000;
/// Settling an afterstate by search takes as long as sweeping this many.
const BOARDS_A_SEARCHED_AFTERSTATE: u64 = 1000;
/// A sweep of fewer boards is not worth shortening by a horizon. On a narrow board they take a quarter of a second.
const FEW_BOARDS: u64 = 5_000_000;
/// Some seconds. While the lowest open target takes no more, it does not pay to plan or try the higher ones.
const SHORT_WORK: u64 = 10_000_000_000;

/// A sweep that can prove only the unlikely verdict waits for others up to this many times as long.
const LONG_SHOT_PENALTY: u64 = 8;

#[derive(Clone)]
pub struct Candidate {
    pub attempt: Attempt,
    /// Time, in swept boards.
    work: u64,
    /// Why it cannot start, if it cannot.
    pub shortage: Option<Pause>,
    /// For a sweep.
    pub boards: Option<u64>,
    /// The sweep may go on below this sum, which `boards` does not cover.
    pub unplanned_below: Option<u64>,
}

pub struct Choice {
    pub next: Option<Candidate>,
    /// What would have come first, but for memory or disk.
    pub too_large: Vec<Candidate>,
}

impl Choice {
    /// What would let one of the sweeps start: more memory if that is enough for any, or else more disk. It is a sweep
    /// for the lowest target, since those for higher ones would only lead to the next stop.
    pub fn shortage(&self) -> Option<Pause> {
        let shortages =
            self.too_large.iter().filter_map(|sweep| Some((sweep.shortage?, sweep.attempt.target)));
        let first = shortages.min_by_key(|&(shortage, target)| match shortage {
            Pause::Memory(needed) => (u8::from(needed == u64::MAX), target),
            _ => (2, target),
        });
        first.map(|(shortage, _)| shortage)
    }

    /// Whether no sweep fits, so that only the search of last resort is left, if even that.
    pub fn is_stuck(&self) -> bool {
        !self.too_large.is_empty() && self.next.as_ref().is_none_or(|next| is_endless_search(next.attempt))
    }
}

pub struct Planner<'a> {
    question: &'a VerdictQuestion,
    rules: &'a Rules,
    control: &'a Control,
    machine: Machine,
    /// Only what can give a certificate is tried.
    must_certify: bool,
    /// Estimates take up to a second, so each is made once.
    estimated: Vec<Candidate>,
}

impl<'a> Planner<'a> {
    pub fn new(
        question: &'a VerdictQuestion,
        control: &'a Control,
        machine: Machine,
        must_certify: bool,
    ) -> Self {
        Self { question, rules: &question.rules, control, machine, must_certify, estimated: Vec::new() }
    }

    pub fn choose(&mut self, history: &History) -> Step<Choice> {
        let is_new = |candidate: &Candidate| {
            !history.ended.iter().any(|ended| ended.attempt.covers(candidate.attempt))
        };
        let targets = history.open_targets(self.question);
        // A win is sought for the lowest open target only; a loss at any of them narrows the bracket.
        let mut candidates: Vec<_> = targets.first().map_or(Vec::new(), |&lowest| self.searches(lowest));
        candidates.retain(is_new);
        if candidates.first().is_none_or(|quickest| quickest.work > 0) {
            for (index, &target) in targets.iter().enumerate() {
                let is_lowest = index == 0;
                if is_lowest {
                    candidates.extend(self.exact_sweeps(target)?);
                }
                if !self.must_certify {
                    candidates.extend(self.coarse_sweeps(target)?);
                }
                let is_short = |next: &Candidate| next.work <= SHORT_WORK && next.shortage.is_none();
                if is_lowest
                    && self.question.method() == Method::Auto
                    && candidates.iter().any(|next| is_short(next) && is_new(next))
                {
                    break;
                }
            }
            let mut known = self.recorded_sweeps(&targets)?;
            known.retain(|(known, _)| is_new(known));
            prefer(&mut candidates, known);
        }
        candidates.retain(is_new);
        // The last resort stays behind even a sweep that is too large to count.
        candidates.sort_by_key(|candidate| (candidate.work, candidate.boards.is_none()));
        let fitting = candidates.iter().position(|candidate| candidate.shortage.is_none());
        let next = candidates.split_off(fitting.unwrap_or(candidates.len())).into_iter().next();
        Ok(Choice { next, too_large: candidates })
    }

    /// From now on, a sweep fits whatever it would write.
    pub fn ignore_the_disk(&mut self) {
        self.machine.free_disk = None;
        self.estimated.clear();
    }

    /// The sweep to turn to, if the attempt in hand is the search of last resort and there is now memory for better.
    pub fn replacement(&mut self, history: &History, in_hand: Attempt) -> Step<Option<Candidate>> {
        if !is_endless_search(in_hand) || history.has_ended(in_hand) {
            return Ok(None);
        }
        Ok(self.choose(history)?.next.filter(|next| next.attempt.pass().is_some()))
    }

    fn searches(&self, target: Tile) -> Vec<Candidate> {
        let search = |budget, work| Candidate {
            attempt: Attempt { target, engine: Engine::Search { budget } },
            work,
            shortage: None,
            boards: None,
            unplanned_below: None,
        };
        let (quick, unbounded) = (search(Some(QUICK_BUDGET), 0), search(None, u64::MAX));
        let rules = self.rules.with_target(target);
        let is_lost = |start: Grid| !rules.is_won(&start) && rules.replies(&start, 0).is_empty();
        match (self.question.method(), &self.rules.player) {
            // A sweep would take its whole time, and with limits on the player it could not say so.
            _ if rules.from.is_some_and(is_lost) => vec![search(None, 0)],
            (Method::Search, _) | (Method::Auto, Player::Keys(_)) => vec![search(None, 0)],
            (Method::Sweep | Method::Coarse, _) => Vec::new(),
            _ if self.question.options.horizon.is_some() => Vec::new(),
            (_, Player::Best) if !self.rules.shape.is_line() && self.rules.from.is_none() => {
                vec![quick, unbounded]
            }
            _ => {
                vec![quick, search(Some(LONG_BUDGET), LONG_BUDGET * BOARDS_A_SEARCHED_AFTERSTATE), unbounded]
            }
        }
    }

    /// Those that are recorded for these rules and targets, with their verdicts.
    fn recorded_sweeps(&mut self, targets: &[Tile]) -> Step<Vec<(Candidate, Verdict)>> {
        let question = self.question;
        let mut known = Vec::new();
        if question.method() == Method::Auto && question.options.horizon.is_none() && !self.must_certify {
            let sweeps = recorded::sweeps(self.rules, question.prunes());
            for (attempt, verdict) in sweeps.filter(|(attempt, _)| targets.contains(&attempt.target)) {
                known.extend(
                    self.sweeps(attempt.target, attempt.pass())?.into_iter().map(|sweep| (sweep, verdict)),
                );
            }
        }
        Ok(known)
    }

    fn exact_sweeps(&mut self, target: Tile) -> Step<Vec<Candidate>> {
        if !matches!(self.question.method(), Method::Auto | Method::Sweep) {
            return Ok(Vec::new());
        }
        let rules = self.rules.with_target(target);
        let whole = self.question.exact_pass(&rules);
        // Limits on the large tiles favour the adversary, so the horizon must too.
        let chosen = self
            .question
            .options
            .past_horizon
            .or(Pass::Exact(whole).is_restricted().then_some(PastHorizon::Lost));
        let ways = [PastHorizon::Lost, PastHorizon::Safe]
            .into_iter()
            .filter(|&past| chosen.is_none_or(|chosen| chosen == past));
        let cut_off = |sum, past| Pass::Exact(ExactPass { horizon: Some((sum, past)), ..whole });
        if let Some(horizon) = self.question.options.horizon {
            return self.sweeps(target, ways.map(|past| cut_off(horizon, past)));
        }
        let mut candidates = self.sweeps(target, [Pass::Exact(whole)])?;
        let whole_boards = candidates.first().and_then(|whole| whole.boards).unwrap_or(0);
        for past in ways.filter(|_| whole_boards > FEW_BOARDS) {
            // A rung that may fail is worth trying only if it takes under half the time of the whole game, and the next
            // only if it is more than twice as large, since it would otherwise be likely to fail too.
            let mut shorter = 0;
            for horizon in horizons::ladder(&rules, past) {
                for rung in self.sweeps(target, [cut_off(horizon, past)])? {
                    let boards = rung.boards.unwrap_or(u64::MAX);
                    if boards < whole_boards / 2 && boards / 2 >= shorter {
                        shorter = boards;
                        candidates.push(rung);
                    }
                }
            }
        }
        Ok(candidates)
    }

    fn coarse_sweeps(&mut self, target: Tile) -> Step<Vec<Candidate>> {
        let rules = self.rules.with_target(target);
        let Some(threshold) = self
            .question
            .options
            .threshold
            .map(|given| given.min(target))
            .or(self.question.auto_threshold(&rules))
        else {
            return Ok(Vec::new());
        };
        let min_mass = self.question.options.min_mass.unwrap_or(0);
        let whole = self.question.coarse_pass(threshold);
        let pass =
            |horizon, floor| Pass::Coarse(CoarsePass { horizon: Some(horizon), min_mass, floor, ..whole });
        if let Some(horizon) = self.question.options.horizon {
            return self.sweeps(target, [pass(horizon, 0)]);
        }
        // The more cells the tiles just below the target leave free, the later the kill comes.
        let walls = usize::from(target.exponent() - threshold.exponent());
        let eighths: &[u64] = match rules.shape.cells().saturating_sub(walls) {
            ..=8 => &[1, 4, 8],
            free if free == 9 || rules.from.is_some() => &[4, 8],
            _ => &[8],
        };
        let horizons = eighths
            .iter()
            .map(|eighths| horizons::base_sum(&rules) + (eighths * threshold.value()).div_ceil(8));
        if min_mass > 0 {
            let first = horizons.map(|horizon| pass(horizon, 0)).next();
            return self.sweeps(target, first);
        }
        let floor = target.value().saturating_sub(PLANNED_ROUNDS * threshold.value());
        let passes: Vec<_> = horizons.map(|horizon| pass(horizon, floor)).collect();
        self.sweeps(target, passes)
    }

    /// The disk comes first, since more memory would not make up for it.
    fn shortage(&self, estimate: &Estimate) -> Option<Pause> {
        let Machine { memory, threads, ranks, .. } = self.machine;
        let least_memory = estimate.least_memory(threads as u64, ranks);
        let of_disk = self.machine.disk_shortage(estimate.disk_bytes(memory, threads as u64, ranks));
        of_disk.or((least_memory > memory).then_some(Pause::Memory(least_memory)))
    }

    /// Those of the passes that the sweep can take.
    fn sweeps(&mut self, target: Tile, passes: impl IntoIterator<Item = Pass>) -> Step<Vec<Candidate>> {
        let mut candidates = Vec::new();
        for pass in passes {
            self.control.check_stop()?;
            let attempt = Attempt { target, engine: Engine::Sweep(pass) };
            if let Some(known) = self.estimated.iter().find(|known| known.attempt == attempt) {
                candidates.push(known.clone());
            } else if let Ok(game) = Game::new(&self.rules.with_target(target), pass) {
                let estimate @ Estimate { boards, work, unplanned_below, .. } =
                    &Estimate::new(&game, self.must_certify);
                let work = work.saturating_mul(if is_long_shot(&game) { LONG_SHOT_PENALTY } else { 1 });
                let candidate = Candidate {
                    attempt,
                    work,
                    shortage: self.shortage(estimate),
                    boards: Some(*boards),
                    unplanned_below: *unplanned_below,
                };
                self.estimated.push(candidate.clone());
                candidates.push(candidate);
            }
        }
        Ok(candidates)
    }
}

/// Adds the recorded sweeps. Each takes its turn by its own cost, but ahead of the other sweeps for its target, which
/// take hours and fail. A loss settles every higher target too, so those become long shots.
fn prefer(candidates: &mut Vec<Candidate>, known: Vec<(Candidate, Verdict)>) {
    let lowest_loss = known.iter().filter(|(_, verdict)| *verdict == Verdict::NotAlways);
    let lowest_loss = lowest_loss.map(|(known, _)| known.attempt.target).min();
    for (known, _) in known {
        candidates.retain(|other| other.attempt != known.attempt);
        for other in candidates.iter_mut().filter(|other| other.attempt.target == known.attempt.target) {
            other.work = other.work.max(known.work.saturating_add(1));
        }
        candidates.push(known);
    }
    for higher in
        candidates.iter_mut().filter(|other| lowest_loss.is_some_and(|loss| other.attempt.target > loss))
    {
        higher.work = higher.work.saturating_mul(LONG_SHOT_PENALTY);
    }
}

pub fn is_quick_search(attempt: Attempt) -> bool {
    attempt.engine == Engine::Search { budget: Some(QUICK_BUDGET) }
}

pub fn is_endless_search(attempt: Attempt) -> bool {
    attempt.engine == Engine::Search { budget: None }
}

/// Whether the pass can prove only the unlikely verdict.
pub fn is_long_shot(game: &Game) -> bool {
    game.pass.horizon().is_some()
        && !game.pass.is_restricted()
        && game.is_safe_past_horizon() == game.looks_winnable()
}
