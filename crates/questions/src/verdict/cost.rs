//! The cost of a verdict: the planner's attempts are played through, with a likely outcome for each.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use results::Verdict;
use rules::Rules;
use runtime::control::{Control, base_bytes};
use runtime::error::{Error, Result};
use search::{Conclusion, Search};
use sweep::{Estimate, Game, PastHorizon};

use super::attempt::{AttemptOutcome, Engine};
use super::history::{Ended, History};
use super::planner::{Planner, is_endless_search, is_long_shot};
use super::question::VerdictQuestion;
use super::{horizons, recorded, sweep_cost};
use crate::cost::{Cost, Machine, Stage};
use crate::odds;

/// A search that has not ended by then is taken to be long.
const PROBE: Duration = Duration::from_millis(700);
/// Afterstates a second, on the machine in `docs/performance.md`.
const SEARCH_RATE: f64 = 4e5;

/// The cost is named after the attempt that is likely to take longest, and counts that one's boards.
/// Its time is that of all the attempts, and its memory and disk are the most that any of them needs.
pub fn of_verdict(question: &VerdictQuestion, must_certify: bool, machine: &Machine) -> Result<Cost> {
    let control = Control::new(machine.memory, None, Duration::MAX);
    let (mut planner, mut history) =
        (Planner::new(question, &control, *machine, must_certify), History::default());
    let (slowness, mut costs) =
        (LazyCell::new(|| if machine.is_measured { sweep_cost::slowness() } else { 1.0 }), Vec::new());
    let mut stages = Vec::new();
    while let Ok(choice) = planner.choose(&history) {
        // The search of last resort only stands in for a sweep that is too large.
        let fitting = choice.next.clone().filter(|_| !choice.is_stuck());
        let Some(attempt) =
            fitting.or(choice.too_large.into_iter().next()).map(|candidate| candidate.attempt)
        else {
            break;
        };
        let rules = question.rules.with_target(attempt.target);
        let (cost, verdict) = match attempt.engine {
            Engine::Search { budget } => search(&rules, budget, machine),
            Engine::Sweep(pass) => {
                let game = Game::new(&rules, pass).map_err(Error::Usage)?;
                let estimate = Estimate::new(&game, must_certify);
                let known = recorded::sweeps(&rules, question.prunes()).find(|&(known, _)| known == attempt);
                let verdict = known.map_or_else(|| likely_verdict(&game), |(_, verdict)| verdict);
                let mut cost = sweep_cost::cost(&game, &estimate, machine, *slowness);
                if known.is_none() && pass.horizon().is_some() && question.options.horizon.is_none() {
                    cost.basis += " If its horizon proves too early, a larger sweep follows, which is not in this plan.";
                }
                let sweeping = cost.seconds;
                stages.push(Stage { name: attempt.to_string(), seconds: sweeping });
                if must_certify && verdict != Verdict::Unknown {
                    cost = sweep_cost::certified(cost, machine, *slowness);
                    stages.push(Stage { name: "certificate".into(), seconds: cost.seconds - sweeping });
                }
                (cost, verdict)
            }
        };
        let is_endless = is_endless_search(attempt) && verdict == Verdict::Unknown;
        costs.push(cost);
        if is_endless {
            break;
        }
        let outcome = AttemptOutcome {
            verdict,
            afterstates: 0,
            finding: None,
            layers: Vec::new(),
            line: None,
            last_safe_boards: None,
        };
        history.end(Ended { attempt, seconds: 0.0, outcome })?;
    }
    let most = |of: fn(&Cost) -> u64| costs.iter().map(of).max().unwrap_or(0);
    // A sweep that follows a short search is what the question costs, however quick it is.
    let main = costs.iter().max_by(|a, b| {
        (a.method != "search").cmp(&(b.method != "search")).then(a.seconds.total_cmp(&b.seconds))
    });
    let endless = costs.last().filter(|last| !last.is_exact);
    let nothing = Cost {
        method: question.method().to_string(),
        basis: "There is nothing to compute.".into(),
        is_exact: true,
        ..Cost::default()
    };
    Ok(Cost {
        memory_bytes: most(|cost| cost.memory_bytes),
        least_memory_bytes: most(|cost| cost.least_memory_bytes),
        disk_bytes: most(|cost| cost.disk_bytes),
        seconds: costs.iter().fold(0.0, |seconds, cost| seconds + cost.seconds),
        stages,
        ..endless.or(main).cloned().unwrap_or(nothing)
    })
}

fn likely_verdict(game: &Game) -> Verdict {
    let [win_horizon, loss_horizon] =
        [PastHorizon::Lost, PastHorizon::Safe].map(|past| horizons::likely_enough(&game.rules, past));
    match game.pass.horizon() {
        _ if is_long_shot(game) => Verdict::Unknown,
        None if game.looks_winnable() => Verdict::Always,
        None => Verdict::NotAlways,
        Some(_) if game.is_coarse() => Verdict::NotAlways,
        Some((sum, _)) if game.is_safe_past_horizon() && sum >= loss_horizon => Verdict::NotAlways,
        Some((sum, _)) if !game.is_safe_past_horizon() && sum >= win_horizon => Verdict::Always,
        Some(_) => Verdict::Unknown,
    }
}

/// Makes the search, if it is short.
fn search(rules: &Rules, budget: Option<u64>, machine: &Machine) -> (Cost, Verdict) {
    let (mut search, started) = (Search::new(rules, budget), Instant::now());
    let probe = Control::new(
        machine.memory,
        Some(if machine.is_measured { PROBE } else { Duration::ZERO }),
        Duration::MAX,
    );
    let verdict = match search.advance(&probe) {
        Ok(Conclusion::Always) => Some(Verdict::Always),
        Ok(Conclusion::NotAlways(_)) => Some(Verdict::NotAlways),
        Ok(Conclusion::OverBudget) => Some(Verdict::Unknown),
        Err(_) => None,
    };
    let (boards, seconds, basis) = match verdict {
        Some(_) => (search.settled(), started.elapsed().as_secs_f64(), "The search is short, and was made."),
        None => {
            let boards = budget.unwrap_or(u64::MAX).min(odds::reachable(rules, None) as u64);
            let basis = "A search cannot know its size. This is an estimate from all the boards that play can reach, \
                and a proof may need far fewer.";
            (boards, boards as f64 / SEARCH_RATE / machine.cores(), basis)
        }
    };
    let (table_bytes, disk_bytes) = search.bytes_for(boards);
    let memory_bytes = table_bytes.saturating_add(base_bytes(machine.threads as u64));
    // The search stops at the memory limit, and has saved no more than it holds by then.
    let held_share = (machine.memory as f64 / memory_bytes as f64).min(1.0);
    let cost = Cost {
        method: "search".into(),
        boards,
        memory_bytes,
        least_memory_bytes: memory_bytes,
        disk_bytes: (disk_bytes as f64 * held_share) as u64,
        seconds,
        is_exact: verdict.is_some() || budget.is_some_and(|budget| budget == boards),
        basis: basis.into(),
        stages: Vec::new(),
    };
    (cost, verdict.unwrap_or(Verdict::Unknown))
}
