//! The move to make in one position, with no run to look it up in.
//!
//! A real position has far too many futures to list. So the study has the look-ahead rate each move, searches for a
//! short forced win, and then grows a region towards a goal until its time is up, which proves lower bounds.

mod choice;
mod goal;

use std::time::Duration;

pub use choice::{Choice, ChosenBy};
use expectimax::{Chance, Goal, Lookup, Problem, Snapshot, Table, Worth};
use lookahead::{Estimates, ForcedWins, Lookahead};
use questions::odds::afterstates;
use rules::setting::Topic;
use rules::{Grid, Kept, Move, Region, Rules, Setup, Spawn, Tile};
use runtime::control::{Control, step_of};
use runtime::error::{Error, Result};
use serde::Serialize;
use store::Folder;

use crate::advisor::Status;

/// A game of about this many afterstates, or fewer, is solved whole.
const SMALL_GAME: f64 = 1e6;
/// The study ends when its region has this many boards for each sum, which takes minutes.
const WIDEST: u64 = 1_000_000;
/// The look-ahead gets a tenth of the time, within these limits. A shorter study proves little, and a longer
/// look seldom changes the move.
const SHORTEST_LOOK: Duration = Duration::from_millis(25);
const LONGEST_LOOK: Duration = Duration::from_secs(1);

pub struct Study {
    pub position: Grid,
    pub target: Tile,
    /// Whether the position has such a tile or a larger one, so that the goal is to make one more.
    pub is_another: bool,
    /// The tiles that must stay in their cells on the way.
    pub kept: Vec<Tile>,
    /// `Covered`, or `Lost` if there is no move.
    pub status: Status,
    /// Every legal move, with a bound if one was found.
    pub moves: Vec<(Move, Option<Bound>)>,
    pub estimates: Estimates,
    /// Why no region can be grown from this position, if none can.
    pub obstacle: Option<&'static str>,
    /// Whether the game was solved whole with no tile kept, so that the bounds are the odds but for rounding.
    pub is_exact: bool,
    /// Whether the goal is only a small tile on the way, which the user did not ask for.
    is_side_goal: bool,
}

/// A chance of the goal that a move is proved to have, and how it was proved.
#[derive(Clone, Copy, Serialize)]
pub struct Bound {
    #[serde(skip)]
    pub chance: Chance,
    /// The most boards of one sum in the region. `None` if no board was left out for want of time.
    pub grow: Option<u64>,
    /// Such a move is not studied, and its bound is 0.
    pub moves_a_kept_tile: bool,
    /// For a forced win: the most moves that it takes, counting this one.
    pub wins_within: Option<u8>,
}

impl Bound {
    const NOTHING: Self =
        Self { chance: Chance::LOST, grow: None, moves_a_kept_tile: false, wins_within: None };

    fn forced(moves: u8) -> Self {
        Self { chance: Chance::WON, wins_within: Some(moves), ..Self::NOTHING }
    }
}

impl Study {
    /// `setup` has the position as `from`. Without a target, the next milestone is taken.
    /// It works until the control stops it, or until more work would not help.
    pub fn new(setup: &Setup, control: &Control) -> Result<Self> {
        // A count, too, is about the whole game with every move allowed.
        let rules = setup.validate_for(Topic::Count).map_err(|invalid| match invalid.key {
            "from" => Error::Usage(format!("position: {}", invalid.why)),
            _ => Error::usage(invalid),
        })?;
        let position = rules.from.ok_or_else(|| Error::usage("a study needs a position"))?;
        let target = if setup.target.is_some() { rules.target } else { goal::milestone(&position, &rules) };
        let rules = rules.with_target(target);
        let lookahead = Lookahead::new(&rules);
        if !lookahead.covers(&position) {
            return Err(Error::usage(
                "position: with these spawns its tiles could soon add up to 2^31, which is too much",
            ));
        }
        let is_another = position.largest() >= Some(target);
        let is_side_goal = is_another && setup.target.is_none();
        let obstacle = obstacle(&position, &rules);

        let goal = lookahead::Goal::new(target, &position);
        let replies = rules.replies(&position, 0);
        // A small goal is soonest reached by wrecking the corner, which no player wants unless it is forced.
        let corner = goal::corner(&position, |tile| is_side_goal && tile >= target);
        let kept = Some(Kept { least: target, tiles: with_large_tiles(&corner, target) });
        let start = with_large_tiles(&position, target);
        let can_keep =
            |kept: &Kept| rules.replies(&start, 0).iter().any(|(_, after, _)| kept.holds_in(after));
        let kept = kept.filter(|kept| corner.sum() > 0 && can_keep(kept));

        let estimates = lookahead.estimate_for(&position, time_to_look(control), control);
        let wins = if kept.is_none() {
            lookahead.forced_wins(&position, goal, ForcedWins::USUAL_WORK, &for_most_of_the_time(control))
        } else {
            ForcedWins::default()
        };
        let at_once = |towards: Move, after: &Grid| {
            if kept.iter().zip(start.slide(towards)).any(|(kept, after)| !kept.holds_in(&after)) {
                Some(Bound { moves_a_kept_tile: true, ..Bound::NOTHING })
            } else {
                goal.is_reached(after).then_some(1).or(wins.within(towards)).map(Bound::forced)
            }
        };
        let mut study = Self {
            position,
            target,
            is_another,
            kept: corner.tiles().filter(|_| kept.is_some()).collect(),
            status: if replies.is_empty() { Status::Lost } else { Status::Covered },
            moves: replies.iter().map(|(towards, after, _)| (*towards, at_once(*towards, after))).collect(),
            estimates,
            obstacle,
            is_exact: false,
            is_side_goal,
        };
        let open = study.moves.iter().filter(|(_, bound)| bound.is_none());
        let open = Vec::from_iter(open.filter_map(|&(towards, _)| start.slide(towards)));
        if !open.is_empty() && obstacle.is_none() && control.check_stop().is_ok() {
            study.improve(&rules.going_on_from(open, Region { kept, horizon: None }), &start, control)?;
        }
        Ok(study)
    }

    /// `rules` go on from the afterstates of `start` that have no bound yet.
    fn improve(&mut self, rules: &Rules, start: &Grid, control: &Control) -> Result<()> {
        let problem = |goal| Problem::new(rules, true, goal).map_err(Error::Usage);
        let whole = problem(Goal::Probability)?;
        let is_small = afterstates(&whole) <= SMALL_GAME;
        let problem = &if is_small { whole } else { problem(Goal::Grown { width: WIDEST })? };
        let scratch = tempfile::tempdir().map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
        let folder = Folder::look_at(scratch.path());
        let note_bounds = &mut |snapshot: &Snapshot| {
            let Some(solved) = snapshot.solved() else { return Ok(()) };
            let (grow, error) = ((!is_small).then_some(solved.growth.width), solved.rounding_bound(problem));
            let found = Table::open(&folder, rules, problem, solved)?.moves(&[*start])?[0];
            for (towards, bound) in &mut self.moves {
                let chance = match found[*towards as usize] {
                    Lookup::Worth(Worth::Probability(chance)) => chance.widened(error, false),
                    Lookup::Worth(Worth::Bounds(least, _)) => least,
                    _ => Chance::LOST,
                };
                if bound.is_none_or(|bound| chance > bound.chance && !bound.moves_a_kept_tile) {
                    *bound = Some(Bound { chance, grow, ..Bound::NOTHING });
                }
            }
            self.is_exact = is_small && self.kept.is_empty();
            Ok(())
        };
        // To reach a limit is the usual end.
        step_of(expectimax::solve(problem, &mut Snapshot::default(), &folder, control, note_bounds)).map(drop)
    }
}

/// Until the goal is reached, no tile of its size or more can merge. So they serve as large tiles.
fn with_large_tiles(board: &Grid, target: Tile) -> Grid {
    Grid::from_fn(board.shape(), |cell| {
        board.get(cell).map(|tile| if tile >= target { Tile::LARGE } else { tile })
    })
}

/// Why the tiles from the target up cannot serve as large tiles.
fn obstacle(position: &Grid, rules: &Rules) -> Option<&'static str> {
    let large = || position.tiles().filter(|&tile| tile >= rules.target);
    if large().any(|tile| large().filter(|&other| other == tile).count() > 1) {
        Some("two equal tiles from the target up could merge on the way")
    } else if large().next().is_some() && matches!(rules.spawn, Spawn::Sequence(_)) {
        Some("a region cannot follow a spawn sequence to a new tile")
    } else {
        None
    }
}

fn time_to_look(control: &Control) -> Duration {
    let left = control.time_left().unwrap_or(Duration::MAX);
    (left / 10).clamp(SHORTEST_LOOK, LONGEST_LOOK).min(left)
}

fn for_most_of_the_time(control: &Control) -> Control {
    let mut most = Control::new(control.memory, control.time_left().map(|left| left / 3 * 2), Duration::MAX);
    most.signalled = control.signalled.clone();
    most
}
