//! What a snapshot of the engine says: the odds so far, and how far it is.

use expectimax::{Chance, Goal, Problem, SlotSnapshot, Snapshot, Worth};
use results::{Listing, Odds, OddsAnswer, Verdict};

use super::history::History;

/// For the problem in hand.
pub fn answer(problem: &Problem, history: &History) -> OddsAnswer {
    let snapshot = &history.snapshot;
    let (solved, rounding_bound, listing) = match &history.slots {
        Some(slots) => (slots.answer, slots.rounding_bound(problem), listing_of_slots(slots)),
        None => (snapshot.answer, snapshot.rounding_bound(problem), listing(problem, snapshot)),
    };
    let worth = solved.map(|worth| problem.proved(worth, rounding_bound)).or(snapshot.growth.bound);
    let chance = if let Some(Worth::Probability(chance)) = worth { Some(chance) } else { None };
    let (least, most) =
        if let Some(Worth::Bounds(least, most)) = worth { (Some(least), Some(most)) } else { (None, None) };
    let probability_at_least = least.map(Chance::to_win_at_least);
    let probability_of_losing_at_most = least.map(|least| least.opposite().to_win_at_most());
    let odds = match problem.goal {
        _ if problem.gives_lower_bounds() => Odds::LowerBound {
            probability_at_least,
            probability_of_losing_at_most,
            verdict: least.map(|least| if least == Chance::WON { Verdict::Always } else { Verdict::Unknown }),
        },
        Goal::Bounds { .. } => Odds::Bounds {
            probability_at_least,
            probability_at_most: most.map(Chance::to_win_at_most),
            probability_of_losing_at_least: most.map(|most| most.opposite().to_win_at_least()),
            probability_of_losing_at_most,
        },
        Goal::Score => Odds::Score {
            expected_score: if let Some(Worth::Score(score)) = worth { Some(score) } else { None },
        },
        _ => Odds::Exact {
            probability: chance.map(Chance::to_win),
            probability_of_losing: chance.map(Chance::to_lose),
        },
    };
    let beam = if let Goal::Bounds { beam } = problem.goal { Some(beam) } else { None };
    OddsAnswer {
        odds,
        largest_tiles: history.outcomes.clone(),
        beam,
        dropped: beam.map(|_| dropped(snapshot)),
        grow: if let Goal::Grown { width } = problem.goal { Some(width) } else { None },
        seed: problem.rules.first_seed(),
        rounding_bound: solved.map(|_| rounding_bound),
        listing,
    }
}

fn listing_of_slots(slots: &SlotSnapshot) -> Listing {
    let SlotSnapshot { slots_done, layers_done, widest_layer, .. } = *slots;
    let so_far = if slots.answer.is_some() { "" } else { " so far" };
    let reason = format!(
        "Solved {slots_done} afterstates in {layers_done} layers{so_far}, whether or not play reaches them."
    );
    Listing { method: "slots".into(), reason, boards: slots_done, widest_layer }
}

pub fn listing(problem: &Problem, snapshot: &Snapshot) -> Listing {
    let (goal, layers, is_solved) = (problem.goal, &snapshot.layers, snapshot.answer.is_some());
    let boards = layers.iter().map(|layer| layer.boards).sum();
    let solved: u64 = layers.iter().filter(|layer| layer.values.is_some()).map(|layer| layer.boards).sum();
    let listed = format!("{boards} afterstates in {} layers", layers.len());
    let mut reason = match (layers.last(), goal) {
        (_, Goal::Count { .. }) if snapshot.is_listed => format!("Counted {} layers.", layers.len()),
        (None, _) if is_solved => "No afterstates had to be listed.".into(),
        (_, Goal::Bounds { .. }) if is_solved => {
            format!("Solved {listed}, and dropped {} next to them.", dropped(snapshot))
        }
        _ if is_solved => format!("Solved {listed}."),
        _ if snapshot.is_listed => format!("Listed all {listed}, and solved {solved} of them."),
        (Some(_), _) if problem.forgets_dead_tiles() => format!("Listed {listed} so far."),
        (Some(last), _) => format!("Listed {listed} so far, up to the tile sum {}.", last.sum),
        (None, _) if snapshot.growth.bound.is_some() => "It has not begun.".into(),
        (None, _) => "Nothing has been computed.".into(),
    };
    if let Goal::Grown { width: most } = goal {
        let growth = &snapshot.growth;
        let best = |width| format!("The bound is that of the round of width {width}. ");
        reason = match is_solved {
            true if growth.width < most && !layers.is_empty() => best(growth.width) + &reason,
            true => reason,
            false => {
                let best = growth.best_width().map_or(String::new(), best);
                format!("{best}The round in hand has the width {}. {reason}", growth.width)
            }
        };
    }
    let widest_layer = layers.iter().map(|layer| layer.boards).max().unwrap_or(0);
    Listing { method: goal.method().into(), reason, boards, widest_layer }
}

fn dropped(snapshot: &Snapshot) -> u64 {
    snapshot.layers.iter().map(|layer| layer.dropped).sum()
}
