//! The game that one pass of the sweep solves.
//!
//! The exact game is the coarse game whose threshold is the target: its first large tile is the
//! win. So nothing past this module asks which of the two it is playing.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::census::Weight;
use rules::coarse::Image;
use rules::keywords;
use rules::{Move, Player, Rules, Tile};

/// Tiles are nibbles, counted from the smallest one in the game.
const LARGEST_CODE: u8 = 15;

keywords! {
    /// What the afterstates at and past the horizon are taken to be.
    pub enum PastHorizon { Safe = "safe", Lost = "lost" }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pass {
    /// `None` for the exact game.
    pub threshold: Option<Tile>,
    pub horizon: Option<(u64, PastHorizon)>,
    /// Boards of less mass are left out.
    pub min_mass: u64,
    /// The pass gives up below this sum.
    pub floor: u64,
}

impl Pass {
    /// The exact game, with no horizon.
    pub const WHOLE: Self = Self { threshold: None, horizon: None, min_mass: 0, floor: 0 };
}

/// How a pass ended. What that proves depends on its game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    StartSafe,
    StartUnsafe,
    /// This layer, which is below the target, has no safe board.
    EmptyLayer(u64),
    /// The pass reached its floor or its least mass, which are above the start.
    StoppedShort,
}

/// The afterstates of the moves along one axis, turned to be packed towards position 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub towards: Move,
    pub lines: usize,
    pub length: usize,
}

/// What the boards of a group have in common besides their shape.
#[derive(Clone, Copy, Debug)]
pub struct Total {
    pub weight: Weight,
    pub spares: u32,
}

pub struct Game {
    pub rules: Rules,
    pub pass: Pass,
    pub threshold: Tile,
    /// The smallest tile, in which weights are measured.
    pub unit: Tile,
    pub frames: Vec<Frame>,
    /// The given position, if it is part of this game. Boards that it cannot lead to are left out.
    origin: Option<Image>,
    /// Every layer is below this sum.
    pub ceiling: u64,
}

impl Game {
    /// Fails with the reason when the sweep cannot take these rules.
    pub fn new(rules: &Rules, pass: Pass) -> Result<Self, String> {
        let threshold = pass.threshold.unwrap_or(rules.target);
        if let Player::Keys(_) = rules.player {
            return Err("a list of keys needs more than one bit a board: use --method search".into());
        }
        if pass.threshold.is_some() && !(rules.spawn.largest() < threshold && threshold <= rules.target) {
            return Err(format!(
                "the threshold must be above the largest spawn, {}, and at most the target, {}, and {threshold} is not",
                rules.spawn.largest(),
                rules.target
            ));
        }
        let given = rules.from.iter().flat_map(|position| position.tiles());
        let unit =
            given.fold(rules.spawn.smallest(), Tile::min).min(Tile::from_exponent(threshold.exponent() - 1));
        if threshold.exponent() - unit.exponent() >= LARGEST_CODE {
            return Err(format!(
                "it tells apart at most {LARGEST_CODE} tiles, and {unit} to {threshold} are more"
            ));
        }
        let mut frames: Vec<Frame> = [Move::Left, Move::Up]
            .map(|towards| {
                let (lines, length) = rules.shape.lines(towards);
                Frame { towards, lines, length }
            })
            .into();
        frames.retain(|frame| frame.length > 1);
        frames.dedup_by_key(|frame| frame.length);
        let origin = rules.from.map(|position| Image::of(&position, threshold));
        Ok(Self {
            rules: rules.clone(),
            pass,
            threshold,
            unit,
            frames,
            origin: origin.filter(|image| image.mass >= pass.min_mass),
            ceiling: pass.horizon.map_or(u64::MAX, |(sum, _)| sum).min(largest_sum(rules, threshold) + 1),
        })
    }

    pub fn has_large_tiles(&self) -> bool {
        self.threshold < self.rules.target
    }

    /// Whether the target is always reached in the real game, if the finding says. A game that
    /// favours the player can prove only a loss, and one that favours the adversary only a win.
    pub fn proves(&self, finding: Finding) -> Option<bool> {
        let is_cut_off = self.ceiling <= largest_sum(&self.rules, self.threshold);
        let favours_player = self.pass.threshold.is_some() || is_cut_off && self.is_safe_past_horizon();
        let favours_adversary = is_cut_off && !self.is_safe_past_horizon();
        match finding {
            Finding::StartSafe if !favours_player => Some(true),
            Finding::StartUnsafe | Finding::EmptyLayer(_) if !favours_adversary => Some(false),
            _ => None,
        }
    }

    /// On the boards solved so far, the guaranteed tile doubles with about every second cell.
    /// This orders attempts, and no verdict rests on it.
    pub fn looks_winnable(&self) -> bool {
        2 * usize::from(self.rules.target.exponent()) <= self.rules.shape.cells()
    }

    pub fn is_safe_past_horizon(&self) -> bool {
        matches!(self.pass.horizon, Some((_, PastHorizon::Safe)))
    }

    /// Whether the boards that play starts from are in this game, so that it says anything of them.
    pub fn holds_start(&self) -> bool {
        self.pass.min_mass == 0 || self.origin.is_some()
    }

    /// Whether the pass goes on down to the start rather than give up on the way.
    pub fn reaches_start(&self) -> bool {
        self.holds_start() && self.pass.floor <= *self.rules.start_sums().start()
    }

    pub fn code(&self, tile: Tile) -> u8 {
        tile.exponent() - self.unit.exponent() + 1
    }

    pub fn tile(&self, code: u8) -> Tile {
        Tile::from_exponent(code + self.unit.exponent() - 1)
    }

    pub fn frame(&self, length: usize) -> Option<Frame> {
        self.frames.iter().copied().find(|frame| frame.length == length)
    }

    /// The spawns that do not win on the spot.
    pub fn spawns_at(&self, sum: u64) -> impl Iterator<Item = Tile> {
        self.rules.spawn.tiles_at(sum).iter().copied().filter(|&tile| tile < self.threshold)
    }

    /// The sums of the layers below `above`, downwards. The adversary can steer play to each of them.
    pub fn sums_below(&self, above: u64) -> impl Iterator<Item = u64> {
        let (start, step) = (*self.rules.start_sums().start(), self.rules.spawn.smallest().value());
        (0..above.min(self.ceiling).saturating_sub(start).div_ceil(step))
            .rev()
            .map(move |steps| start + steps * step)
            .take_while(|&sum| sum >= self.pass.floor.max(self.pass.min_mass))
            .filter(|&sum| !self.rules.spawn.tiles_at(sum).is_empty())
    }

    /// The highest layer that is still looked at once the layer `sum` is reached.
    pub fn last_needed(&self, sum: u64) -> u64 {
        let reach = sum + self.rules.spawn.largest().min(self.threshold).value();
        reach.max(*self.rules.start_sums().end())
    }

    pub fn totals(&self, sum: u64) -> Vec<Total> {
        let step = self.threshold.value();
        let most_tiles = self.rules.shape.cells() as u64 - 1;
        let least_mass = self.origin.map_or(self.pass.min_mass, |origin| origin.mass);
        let first = least_mass.max(sum.saturating_sub(most_tiles * step / 2)).div_ceil(step);
        let mut totals = Vec::new();
        for mass in (first..=sum.min(self.rules.target.value() - 1) / step).map(|steps| steps * step) {
            for large in self.large_tile_counts(mass) {
                totals.push(Total {
                    weight: Weight::new(((sum - mass) / self.unit.value()) as u32, large),
                    spares: large - mass.count_ones(),
                });
            }
        }
        totals
    }

    fn large_tile_counts(&self, mass: u64) -> RangeInclusive<u32> {
        let (tiles, mass_held) = self.origin.map_or((0, 0), |origin| (origin.large_tiles(), origin.mass));
        let most = u64::from(tiles) + (mass - mass_held) / self.threshold.value();
        mass.count_ones()..=most.min(self.rules.shape.cells() as u64 - 1) as u32
    }

    /// Whether a board of the layer `sum` whose small tiles add up to `small` units has reached the target's mass.
    pub fn has_escaped(&self, sum: u64, small: u32) -> bool {
        sum >= self.rules.target.value() + u64::from(small) * self.unit.value()
    }
}

/// No afterstate that has not escaped has a larger sum.
fn largest_sum(rules: &Rules, threshold: Tile) -> u64 {
    rules.target.value() - threshold.value() + (rules.shape.cells() as u64 - 1) * threshold.value() / 2
}
