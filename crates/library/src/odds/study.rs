//! Lower bounds on the moves of one position, with no run to look them up in.
//!
//! A real position has far too many futures to list. So the study sets a goal that is a few dozen moves away,
//! and solves one region after another, each wider than the last, until its time is up. Where a region is
//! still too large, a beam keeps only its most promising boards. Each move keeps the best bound found for it.

use expectimax::{Chance, Goal, Lookup, Problem, Snapshot, Table, Worth};
use rules::{Grid, Kept, Move, Region, Rules, Setup, Tile};
use runtime::control::{Control, step_of};
use runtime::error::{Error, Result};
use serde::Serialize;
use store::Folder;

use crate::advisor::Status;

/// A milestone is a tile for which the smaller tiles lack at most this much.
const MILESTONE_REACH: u64 = 64;
/// The regions, narrow to wide: the least tile to keep, and how far the tile sum may pass what the goal needs.
const REGIONS: [(Option<u64>, Option<u64>); 6] = [
    (Some(32), Some(32)),
    (Some(128), Some(40)),
    (Some(512), Some(48)),
    (Some(Tile::MAX.value()), Some(64)),
    (None, Some(96)),
    (None, None),
];
/// The first beam is as wide as gives about this many boards in all, which takes a tenth of a second.
const FIRST_BOARDS: u64 = 200_000;
const LEAST_BEAM: u64 = 100;
const BEAM_GROWTH: u64 = 3;

pub struct Study {
    pub position: Grid,
    pub target: Tile,
    /// Whether the position has such a tile or a larger one, so that the goal is to make one more.
    pub is_another: bool,
    pub status: Status,
    /// Every legal move, with a bound unless time ran out before the first was found.
    pub moves: Vec<(Move, Option<Bound>)>,
}

/// A chance of the goal that a move is proved to have, and what the player was held to in the proof.
#[derive(Clone, Copy, Serialize)]
pub struct Bound {
    #[serde(skip)]
    pub chance: Chance,
    /// The least tile that stays in its cell until it merges.
    pub keep: Option<Tile>,
    /// The tile sum at which a game counts as lost.
    pub horizon: Option<u64>,
    /// The most boards that were kept of each sum, if any were left out.
    pub beam: Option<u64>,
}

impl Study {
    /// `setup` has the position as `from`. Without a target, the next milestone is taken.
    /// It works until the control stops it, or until no bound can rise.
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
        let certain = Bound { chance: Chance::WON, keep: None, horizon: None, beam: None };
        let moves =
            replies.iter().map(|&(towards, after, _)| (towards, rules.is_won(&after).then_some(certain)));
        let mut study =
            Self { position, target, is_another, status: Status::Covered, moves: moves.collect() };
        study.improve(&rules, &start, control)?;
        study.status = match () {
            () if rules.is_won(&start) => Status::Won,
            () if study.moves.is_empty() => Status::Lost,
            () if study.moves.iter().all(|(_, bound)| bound.is_none()) => Status::NotCovered,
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

    fn improve(&mut self, rules: &Rules, start: &Grid, control: &Control) -> Result<()> {
        let needed = start.sum().max(self.target.value());
        let layers = (needed - start.sum() + MILESTONE_REACH) / rules.spawn.smallest().value();
        let (mut open, mut beam) =
            (self.cases(start, needed), (FIRST_BOARDS / layers.max(1)).max(LEAST_BEAM));
        loop {
            open.retain(|case| case.moves.iter().any(|&towards| self.chance(towards) < Some(Chance::WON)));
            // A narrow region can be both large and poor, so the next one is tried beside it.
            let Some(narrowest) = open.first().map(|case| case.rank) else { return Ok(()) };
            let mut is_any_finished = false;
            for case in std::mem::take(&mut open) {
                if case.rank > narrowest + 1 {
                    open.push(case);
                    continue;
                }
                // Most of the time goes to the moves that leave the large tiles where they are.
                let width =
                    if case.is_displaced || case.rank > narrowest { beam / BEAM_GROWTH } else { beam };
                match self.solve(rules, start, &case, width, control)? {
                    None => return Ok(()),
                    Some(true) => is_any_finished |= !case.is_displaced,
                    Some(false) => open.push(case),
                }
            }
            beam = beam.saturating_mul(if is_any_finished { 1 } else { BEAM_GROWTH });
        }
    }

    /// For each region, the groups of moves that leave the kept tiles in the same cells.
    fn cases(&self, start: &Grid, needed: u64) -> Vec<Case> {
        let (mut cases, mut rank) = (Vec::<Case>::new(), 0);
        let kept = |least: Option<u64>, grid: &Grid| {
            let kept = least.map(|least| Kept::of(grid, least.try_into().expect("these are tiles")));
            kept.filter(|kept| kept.tiles.tiles().next().is_some())
        };
        let tiles = |at: usize| REGIONS.get(at).map(|&(least, _)| kept(least, start).map(|kept| kept.tiles));
        for (at, (least, slack)) in REGIONS.into_iter().enumerate() {
            // Of regions that keep the same tiles, only the first and the whole game are worth a try.
            if at > 0 && slack.is_some() && tiles(at) == tiles(at - 1) {
                continue;
            }
            let first = cases.len();
            for &(towards, _) in self.moves.iter().filter(|(_, bound)| bound.is_none()) {
                let after = start.slide(towards).expect("the move is legal");
                let region = Region { kept: kept(least, &after), horizon: slack.map(|slack| needed + slack) };
                let is_displaced = kept(least, start).is_some_and(|kept| !kept.holds_in(&after));
                match cases[first..].iter_mut().find(|case| case.region == region) {
                    Some(case) => case.moves.push(towards),
                    None => cases.push(Case { rank, region, is_displaced, moves: vec![towards] }),
                }
            }
            // When every move displaces a tile, none is put behind the others.
            let is_forced = cases[first..].iter().all(|case| case.is_displaced);
            cases[first..].iter_mut().for_each(|case| case.is_displaced &= !is_forced);
            cases[first..].sort_by_key(|case| case.is_displaced);
            rank += 1;
        }
        cases
    }

    /// Says whether the beam held the whole region. `None` if a limit stopped the work.
    fn solve(
        &mut self,
        rules: &Rules,
        start: &Grid,
        case: &Case,
        beam: u64,
        control: &Control,
    ) -> Result<Option<bool>> {
        let afterstates = case.moves.iter().filter_map(|&towards| start.slide(towards));
        let rules = &rules.going_on_from(afterstates.collect(), case.region.clone());
        let problem = Problem::new(rules, true, Goal::Bounds { beam }).map_err(Error::Usage)?;
        let scratch = tempfile::tempdir().map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
        let (folder, mut snapshot) = (Folder::look_at(scratch.path()), Snapshot::default());
        if step_of(expectimax::solve(&problem, &mut snapshot, &folder, control, &mut |_| Ok(())))?.is_err() {
            return Ok(None);
        }
        let is_whole = snapshot.layers.iter().all(|layer| layer.dropped == 0);
        let found = Table::open(&folder, rules, &problem, snapshot)?.moves(&[*start])?[0];
        let large_sum = self.position.sum() - start.sum();
        let keep = case.region.kept.as_ref().and_then(|kept| {
            let after = self.position.slide(case.moves[0])?;
            after.tiles().filter(|&tile| tile >= kept.least.min(self.target)).min()
        });
        for (towards, bound) in self.moves.iter_mut().filter(|(towards, _)| case.moves.contains(towards)) {
            if let Lookup::Worth(Worth::Bounds(chance, _)) = found[*towards as usize]
                && bound.is_none_or(|bound| chance > bound.chance)
            {
                let horizon = case.region.horizon.map(|horizon| horizon + large_sum);
                *bound = Some(Bound { chance, keep, horizon, beam: (!is_whole).then_some(beam) });
            }
        }
        Ok(Some(is_whole))
    }

    fn chance(&self, towards: Move) -> Option<Chance> {
        Some(self.moves.iter().find(|(each, _)| *each == towards)?.1?.chance)
    }
}

/// Moves that are solved together, in one region.
struct Case {
    /// The place of the region, from narrow to wide.
    rank: usize,
    region: Region,
    /// Whether they move a tile that the region would keep, so that it is kept where they leave it.
    is_displaced: bool,
    moves: Vec<Move>,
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
