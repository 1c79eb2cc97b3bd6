//! The game that one pass of the sweep solves: which boards its layers hold, and what its end proves.
//!
//! A tile is *large* from a certain value up, and the *mass* of a board is the sum of its large
//! tiles. The coarse game writes all large tiles alike. The exact game keeps their values, and
//! uses them only to divide a layer into *materials*, or to leave some of those out.

mod census;
mod materials;
mod pass;
mod pruned;
mod weight;

pub use census::{Census, packed_patterns, weighed_patterns};
pub use materials::{Material, Standing};
pub use pass::{CoarsePass, Corner, ExactPass, Finding, LargeTiles, Pass, PastHorizon};
pub use weight::Weight;

use rules::{Move, Player, Rules, Symmetry, Tile};

/// A tile is held in four bits, as its *code*: 1 for the game's smallest tile, 2 for the next.
const LARGEST_CODE: u8 = 15;

/// The afterstates of the moves along one axis, turned so that each line is packed towards position 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub towards: Move,
    pub lines: usize,
    pub length: usize,
}

#[derive(Clone)]
pub struct Game {
    pub rules: Rules,
    pub pass: Pass,
    /// The threshold of a coarse game, and else the target. No larger tile is told apart.
    pub top: Tile,
    /// The least large tile. It is the target in an exact game that has none.
    pub large: Tile,
    /// The smallest tile, in which the small tiles are added up.
    pub unit: Tile,
    /// One on a square board or a line, and two on any other.
    pub frames: Vec<Frame>,
    /// Every layer is below this sum.
    pub ceiling: u64,
    /// The first kind of large tile that must lie in a corner.
    corner_kind: u8,
    /// The large tiles of the given position, if that is part of this game.
    origin: Option<materials::LargeSet>,
    /// What the boards of an exact game may hold, by ascending mass.
    exact_large_tiles: Vec<materials::LargeSet>,
}

impl Game {
    /// Fails with the reason when the sweep cannot take these rules.
    pub fn new(rules: &Rules, pass: Pass) -> Result<Self, String> {
        if let Player::Keys(_) = rules.player {
            return Err("a list of keys needs more than one bit a board: use --method search".into());
        }
        if rules.symmetries().len() < Symmetry::of(rules.shape).len() {
            return Err("it needs rules that stay the same when the board is turned or mirrored".into());
        }
        let top = pass.threshold().unwrap_or(rules.target);
        let large = pass.large_tiles().map_or(top, |large| large.least);
        pass.check(rules)?;
        let given = rules.from.iter().flat_map(|position| position.tiles());
        let unit = given.fold(rules.spawn.smallest(), Tile::min).min(Tile::from_exponent(top.exponent() - 1));
        if top.exponent() - unit.exponent() >= LARGEST_CODE {
            return Err(format!("it tells apart at most {LARGEST_CODE} tiles, and {unit} to {top} are more"));
        }
        let mut frames = Vec::from([Move::Left, Move::Up].map(|towards| {
            let (lines, length) = rules.shape.lines(towards);
            Frame { towards, lines, length }
        }));
        frames.retain(|frame| frame.length > 1);
        frames.dedup_by_key(|frame| frame.length);
        let mut game = Self {
            rules: rules.clone(),
            pass,
            top,
            large,
            unit,
            frames,
            ceiling: 0,
            corner_kind: pass
                .corner()
                .map_or(weight::LARGE_KINDS, |corner| corner.least.exponent() - large.exponent()),
            origin: None,
            exact_large_tiles: Vec::new(),
        };
        game.origin = game.large_tiles_at_start().filter(|origin| origin.mass >= pass.min_mass());
        game.exact_large_tiles = game.list_exact_large_tiles();
        game.ceiling = pass.horizon().map_or(u64::MAX, |(sum, _)| sum).min(game.largest_sum() + 1);
        if pass.is_pruned() && rules.shape.is_line() {
            return Err("it does not prune a board that is one line, where that would save nothing. Leave --prune out".into());
        }
        Ok(game)
    }

    /// Whether tiles of different values are written alike.
    pub fn is_coarse(&self) -> bool {
        self.top < self.rules.target
    }

    /// Whether the target is always reached in the real game, if the finding says.
    ///
    /// A game that favours the player can prove only a loss, and one that favours the adversary
    /// only a win. The coarse game and a safe horizon favour the player. A lost horizon and
    /// every limit on the player's tiles favour the adversary. A least mass favours neither,
    /// since mass never falls, but the pass then says nothing of a start that has less.
    pub fn proves(&self, finding: Finding) -> Option<bool> {
        let is_cut_off = self.ceiling <= self.largest_sum();
        let favours_player = self.pass.threshold().is_some() || is_cut_off && self.is_safe_past_horizon();
        let favours_adversary = self.pass.is_restricted() || is_cut_off && !self.is_safe_past_horizon();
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

    /// Whether the safe boards are likely to run out long before the start. This guides estimates, and no verdict.
    pub fn is_likely_to_die_out(&self) -> bool {
        self.is_coarse() && self.rules.from.is_none() && self.pass.min_mass() == 0
    }

    pub fn is_safe_past_horizon(&self) -> bool {
        matches!(self.pass.horizon(), Some((_, PastHorizon::Safe)))
    }

    /// Whether the boards that play starts from are in this game, so that it says anything of them.
    pub fn holds_start(&self) -> bool {
        self.pass.min_mass() == 0 || self.origin.is_some()
    }

    /// Whether the pass goes on down to the start rather than give up on the way.
    pub fn reaches_start(&self) -> bool {
        self.holds_start() && self.pass.floor() <= *self.rules.start_sums().start()
    }

    /// Whether a layer with this many safe boards shows that the adversary wins, so that the pass ends there.
    pub fn is_dead_end(&self, sum: u64, safe: u64) -> bool {
        safe == 0 && sum < self.rules.target.value() && self.holds_start()
    }

    /// Whether a verdict can be drawn from the layers down to this one: it is a dead end, or that of the start.
    pub fn reaches_an_end(&self, sum: u64, safe: u64) -> bool {
        self.is_dead_end(sum, safe) || self.reaches_start() && self.sums_below(sum).next().is_none()
    }

    pub fn code(&self, tile: Tile) -> u8 {
        tile.exponent() - self.unit.exponent() + 1
    }

    /// The greatest code on a stored board, or on one that a move from a stored board's spawn makes.
    pub fn greatest_code(&self) -> u8 {
        let largest_sum = self.ceiling + self.rules.spawn.largest().value();
        let fitting = (largest_sum / self.unit.value()).max(1).ilog2() as u8 + 1;
        (self.code(self.top) - u8::from(!self.is_coarse())).min(fitting)
    }

    pub fn weight_of(&self, code: u8) -> Weight {
        match code.checked_sub(self.code(self.large)) {
            Some(kind) => Weight::of_large_tile(kind),
            None => Weight::new(1 << (code - 1), 0),
        }
    }

    /// Whether these tiles include one that must lie in a corner.
    #[inline(always)]
    pub fn needs_corner(&self, weight: Weight) -> bool {
        weight.has_kinds_from(self.corner_kind)
    }

    /// Whether two parts of a board, each a quadrant or a half, may have these weights. Only one may need a corner.
    #[inline(always)]
    pub fn may_join(&self, [first, second]: [Weight; 2]) -> bool {
        !(self.needs_corner(first) && self.needs_corner(second))
    }

    /// The spawns that do not win on the spot.
    pub fn spawns_at(&self, sum: u64) -> impl Iterator<Item = Tile> {
        self.rules.spawn.tiles_at(sum).iter().copied().filter(|&tile| tile < self.top)
    }

    /// The sums of the layers below `above`, downwards. The adversary can steer play to each of them.
    pub fn sums_below(&self, above: u64) -> impl Iterator<Item = u64> {
        let (start, step) = (*self.rules.start_sums().start(), self.rules.spawn.smallest().value());
        (0..above.min(self.ceiling).saturating_sub(start).div_ceil(step))
            .rev()
            .map(move |steps| start + steps * step)
            .take_while(|&sum| sum >= self.pass.floor().max(self.pass.min_mass()))
            .filter(|&sum| !self.rules.spawn.tiles_at(sum).is_empty())
    }

    /// The highest layer that is still looked at once the layer `sum` is reached.
    pub fn last_needed(&self, sum: u64) -> u64 {
        let reach = sum + self.rules.spawn.largest().min(self.top).value();
        reach.max(*self.rules.start_sums().end())
    }

    /// An afterstate has an empty cell.
    fn most_tiles(&self) -> u64 {
        self.rules.shape.cells() as u64 - 1
    }

    /// No afterstate of this game that has neither won nor escaped has a larger sum.
    fn largest_sum(&self) -> u64 {
        let small_tiles =
            |large_tiles: u32| (self.most_tiles() - u64::from(large_tiles)) * self.large.value() / 2;
        match self.is_coarse() || self.pass.large_tiles().is_none() {
            true => self.rules.target.value() - self.top.value() + small_tiles(0),
            false => {
                let sums = self.exact_large_tiles.iter().map(|large| {
                    large.mass
                        + small_tiles(large.count()).min(self.most_small_sum(large.weight).unwrap_or(0))
                });
                sums.max().unwrap_or(0)
            }
        }
    }
}
