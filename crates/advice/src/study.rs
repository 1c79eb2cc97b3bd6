//! Lower bounds on the moves of one position, with no run to look them up in.
//!
//! A real position has far too many futures to list. So the study sets a goal that is a few dozen moves away,
//! and grows a region towards it until its time is up. Each move keeps the best bound of any round.

use expectimax::{Chance, Goal, Lookup, Problem, Snapshot, Table, Worth};
use questions::odds::afterstates;
use rules::{Grid, Kept, Move, Region, Rules, Setup, Tile};
use runtime::control::{Control, step_of};
use runtime::error::{Error, Result};
use serde::Serialize;
use store::Folder;

use crate::advisor::Status;

/// A milestone is a tile for which the smaller tiles lack at most this much.
const MILESTONE_REACH: u64 = 64;
/// A game of about this many afterstates, or fewer, is solved whole.
const SMALL_GAME: f64 = 1e6;
/// The study ends when its region has this many boards for each sum, which takes minutes.
const WIDEST: u64 = 1_000_000;

pub struct Study {
    pub position: Grid,
    pub target: Tile,
    /// Whether the position has such a tile or a larger one, so that the goal is to make one more.
    pub is_another: bool,
    /// The tiles that must stay in their cells on the way.
    pub kept: Vec<Tile>,
    pub status: Status,
    /// Every legal move, with a bound unless time ran out before the first was found.
    pub moves: Vec<(Move, Option<Bound>)>,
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
}

impl Study {
    /// `setup` has the position as `from`. Without a target, the next milestone is taken.
    /// It works until the control stops it, or until more work would not help.
    pub fn new(setup: &Setup, control: &Control) -> Result<Self> {
        let rules = setup.validate().map_err(|invalid| match invalid.key {
            "from" => Error::Usage(format!("position: {}", invalid.why)),
            _ => Error::usage(invalid),
        })?;
        let position = rules.from.ok_or_else(|| Error::usage("a study needs a position"))?;
        let target = if setup.target.is_some() { rules.target } else { milestone(&position, &rules) };
        let (rules, is_another) =
            (rules.with_target(target), setup.target.is_none() && position.largest() >= Some(target));
        // Until the goal is reached, no tile of its size or more can merge. So they serve as large tiles.
        let is_large = |tile| is_another && tile >= target;
        let start = Grid::from_fn(rules.shape, |cell| {
            position.get(cell).map(|tile| if is_large(tile) { Tile::LARGE } else { tile })
        });

        let replies = if rules.is_won(&start) { Vec::new() } else { rules.replies(&start, 0) };
        // A small goal is soonest reached by wrecking the corner, which no player wants unless it is forced.
        let corner = corner(&position, is_large);
        let tiles = Grid::from_fn(rules.shape, |cell| corner.get(cell).and(Some(Tile::LARGE)));
        let kept = Some(Kept { least: target, tiles })
            .filter(|kept| corner.sum() > 0 && replies.iter().any(|(_, after, _)| kept.holds_in(after)));
        let at_once = |after: &Grid| {
            let is_in_place = kept.iter().all(|kept| kept.holds_in(after));
            match (is_in_place, rules.is_won(after)) {
                (false, _) => Some(Bound { chance: Chance::LOST, grow: None, moves_a_kept_tile: true }),
                (_, true) => Some(Bound { chance: Chance::WON, grow: None, moves_a_kept_tile: false }),
                _ => None,
            }
        };
        let mut study = Self {
            position,
            target,
            is_another,
            kept: corner.tiles().filter(|_| kept.is_some()).collect(),
            status: Status::Covered,
            moves: replies.iter().map(|(towards, after, _)| (*towards, at_once(after))).collect(),
        };
        let open =
            Vec::from_iter(replies.iter().map(|reply| reply.1).filter(|after| at_once(after).is_none()));
        if !open.is_empty() {
            study.improve(&rules.going_on_from(open, Region { kept, horizon: None }), &start, control)?;
        }
        study.status = match () {
            () if rules.is_won(&start) => Status::Won,
            () if study.moves.is_empty() => Status::Lost,
            () if study.best().is_none() && study.moves.iter().any(|(_, bound)| bound.is_none()) => {
                Status::NotCovered
            }
            () => Status::Covered,
        };
        Ok(study)
    }

    /// The move with the highest bound, unless all are 0.
    pub fn best(&self) -> Option<Move> {
        let bounds =
            self.moves.iter().rev().filter_map(|(towards, bound)| Some((*towards, bound.as_ref()?.chance)));
        bounds
            .filter(|&(_, chance)| chance > Chance::LOST)
            .max_by_key(|&(_, chance)| chance)
            .map(|(towards, _)| towards)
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
            let Some(solved) = snapshot.just_solved() else { return Ok(()) };
            let (grow, error) =
                ((!is_small).then(|| solved.growth.width(WIDEST)), solved.rounding_bound(problem));
            let found = Table::open(&folder, rules, problem, solved)?.moves(&[*start])?[0];
            for (towards, bound) in &mut self.moves {
                let chance = match found[*towards as usize] {
                    Lookup::Worth(Worth::Probability(chance)) => chance.widened(error, false),
                    Lookup::Worth(Worth::Bounds(least, _)) => least,
                    _ => Chance::LOST,
                };
                if bound.is_none_or(|bound| chance > bound.chance && !bound.moves_a_kept_tile) {
                    *bound = Some(Bound { chance, grow, moves_a_kept_tile: false });
                }
            }
            Ok(())
        };
        // To reach a limit is the usual end.
        step_of(expectimax::solve(problem, &mut Snapshot::default(), &folder, control, note_bounds)).map(drop)
    }
}

/// The large tiles that lie packed into a corner. Of the four corners, it takes the one in which they add up to most.
fn corner(position: &Grid, is_large: impl Fn(Tile) -> bool) -> Grid {
    let (shape, columns) = (position.shape(), position.shape().columns());
    let packed_into = |(corner_row, corner_column): (usize, usize)| {
        let between = |a: usize, b: usize| a.min(b)..=a.max(b);
        let is_backed = |cell: usize| {
            let rows = between(corner_row, cell / columns);
            rows.flat_map(|row| {
                between(corner_column, cell % columns).map(move |column| row * columns + column)
            })
            .all(|cell| position.get(cell).is_some_and(&is_large))
        };
        Grid::from_fn(shape, |cell| position.get(cell).filter(|_| is_backed(cell)))
    };
    let corners = [0, shape.rows() - 1].into_iter().flat_map(|row| [(row, 0), (row, columns - 1)]);
    corners.map(packed_into).max_by_key(Grid::sum).expect("a board has corners")
}

/// The largest tile that the position lacks and has nearly enough smaller tiles for.
/// No two tiles above it may be equal, or they could merge first.
fn milestone(position: &Grid, rules: &Rules) -> Tile {
    let count = |tile| position.tiles().filter(|&each| each == tile).count();
    let is_near = |&target: &Tile| {
        let smaller: u64 = position.tiles().filter(|&tile| tile < target).map(Tile::value).sum();
        let is_in_order = position.tiles().all(|tile| tile < target || count(tile) == 1);
        count(target) == 0 && is_in_order && smaller + MILESTONE_REACH >= target.value()
    };
    let above_all = position.largest().unwrap_or(Tile::MAX).max(rules.spawn.largest()).doubled();
    let ceiling = rules.tile_ceiling().max(above_all).min(Tile::MAX);
    let candidates = (rules.spawn.largest().exponent() + 1..=ceiling.exponent()).map(Tile::from_exponent);
    candidates.rev().find(is_near).unwrap_or(above_all)
}
