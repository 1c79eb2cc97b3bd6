//! What one run computes: rules, a goal, and the way of writing afterstates that suits them.

use std::ops::ControlFlow;

use rules::formation::large_cells;
use rules::{Grid, Player, Rules, Symmetry, Tile};
use serde::{Deserialize, Serialize};

use crate::value::{Chance, Worth};

/// Start states are held in memory.
const MOST_OPENINGS: u64 = 5_000_000;
/// A key has at most five bits for a cell.
const WIDEST_EXPONENT: u8 = 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Goal {
    Probability,
    /// Bounds on the probability, in a stored run that kept only this many afterstates of each layer.
    /// Its table can be read, but it cannot be solved.
    Bounds {
        beam: u64,
    },
    Score,
    /// The number of boards in each layer.
    Count {
        max_sum: Option<u64>,
    },
    /// A lower bound on the probability, from a region that is grown to this many afterstates in each layer.
    Grown {
        width: u64,
    },
}

impl Goal {
    pub fn method(self) -> &'static str {
        match self {
            Self::Bounds { .. } => "beam",
            Self::Grown { .. } => "grown-region",
            _ => "expectimax",
        }
    }
}

/// How an afterstate becomes a key. Each way has a module of its name in `moves`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Frames,
    Upright,
    Line,
}

#[derive(Clone)]
pub struct Problem {
    /// Where play goes on to the end, the target is a tile that is out of reach.
    pub rules: Rules,
    pub goal: Goal,
    /// Whether to solve the other moves of a start that is won in one move. Its own value does not need them.
    pub solves_every_move: bool,
    /// Whether to solve even the games that [`Self::first_cap`] would cut off.
    pub solves_every_game: bool,
    pub(crate) layout: Layout,
}

impl Problem {
    /// Fails with the reason when the engine cannot take these rules.
    pub fn new(rules: &Rules, has_target: bool, goal: Goal) -> Result<Self, String> {
        let is_for_target = matches!(goal, Goal::Probability | Goal::Bounds { .. } | Goal::Grown { .. });
        if rules.player == Player::Any {
            return Err(
                "player: odds are for the best player, a random one or a list of keys, not `any`".into()
            );
        } else if !is_for_target && !rules.region.is_whole_game() {
            return Err("--horizon, --keep and --formation go only with the probability of a target".into());
        } else if matches!(goal, Goal::Count { .. }) && rules.player != Player::Best {
            return Err("player: a count is of all the moves".into());
        }
        let mut limit = if rules.formation.is_some() { rules.target } else { rules.tile_ceiling().doubled() };
        if has_target {
            limit = limit.min(rules.target);
        }
        if let Goal::Count { max_sum: Some(sum) } = goal {
            limit = limit.min(Tile::from_exponent(sum.clamp(2, 1 << 62).ilog2() as u8 + 1));
        }
        if limit.exponent() > WIDEST_EXPONENT {
            let ceiling = rules.tile_ceiling();
            return too_large(&format!("its tiles might reach {ceiling}, and a board holds at most 2^30"));
        }
        let mut openings = 0;
        let flow = rules.for_each_start(|_| {
            openings += 1;
            if openings > MOST_OPENINGS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if flow.is_break() {
            return too_large(&format!(
                "they have more than {MOST_OPENINGS} openings. Give fewer start-tiles"
            ));
        }
        Self {
            rules: rules.with_target(limit),
            goal,
            solves_every_move: false,
            solves_every_game: false,
            layout: layout(rules, goal),
        }
        .if_keys_fit()
    }

    fn if_keys_fit(self) -> Result<Self, String> {
        if self.key_bits(5) > 128 {
            return too_large("on a board of 25 cells, a list holds at most 8 keys");
        }
        Ok(self)
    }

    /// The same game with keys that forget no tile.
    pub(crate) fn with_real_tiles(&self) -> Result<Self, String> {
        let layout = if self.forgets_dead_tiles() { real_layout(&self.rules) } else { self.layout };
        Self { layout, ..self.clone() }.if_keys_fit()
    }

    /// Whether the answer needs no table: in every start state the game is over, or is won in one move.
    pub fn is_settled_at_once(&self) -> bool {
        let rules = &self.rules;
        let flow = rules.for_each_start(|start| {
            let replies = rules.replies(&start, 0);
            let wins = rules.is_won(&start)
                || !self.solves_every_move && replies.iter().any(|(_, after, _)| rules.is_won(after));
            if wins || replies.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        flow.is_continue()
            && rules.player != Player::Random
            && rules.first_seed().is_none()
            && !matches!(self.goal, Goal::Count { .. })
    }

    /// Whether its values are lower bounds, with no upper bounds to go with them.
    pub fn gives_lower_bounds(&self) -> bool {
        self.rules.is_restricted() || matches!(self.goal, Goal::Grown { .. })
    }

    /// What a computed value proves about the game that was asked about, given the bound on its relative error.
    ///
    /// Bounds are moved apart by the most that rounding can have cost. A region proves only a lower bound.
    pub fn proved(&self, worth: Worth, error: f64) -> Worth {
        match worth {
            Worth::Probability(least) | Worth::Bounds(least, _) if self.rules.is_restricted() => {
                Worth::Bounds(least.widened(error, false), Chance::WON)
            }
            Worth::Bounds(least, most) => {
                Worth::Bounds(least.widened(error, false), most.widened(error, true))
            }
            exact => exact,
        }
    }

    /// Whether the tiles of a line that can never merge again are all written alike.
    pub fn forgets_dead_tiles(&self) -> bool {
        self.layout == Layout::Line
    }

    /// Whether a `u64`, at four bits a cell, holds every key.
    pub fn fits_nibbles(&self) -> bool {
        // The code 15 is kept for a dead or a large tile. A line's state has one tile more than its keys.
        self.largest_exponent() < 15 && self.key_bits(4) <= 64 && self.rules.shape.cells() <= 16
    }

    /// No numbered tile of a stored afterstate has a larger exponent.
    pub(crate) fn largest_exponent(&self) -> u8 {
        match (&self.rules.formation, self.rules.region.horizon) {
            // The target wins only on a goal cell, so play can go past it.
            (Some(_), Some(horizon)) => (horizon.max(3) - 1).ilog2() as u8,
            _ => self.rules.target.exponent() - 1,
        }
    }

    /// Whether a key can hold the tiles of this afterstate, which the rules allow.
    pub(crate) fn has_key_for(&self, afterstate: &Grid) -> bool {
        let has_large_tiles = large_cells(afterstate) != 0;
        afterstate.largest().is_none_or(|largest| largest.exponent() <= self.largest_exponent())
            && (self.layout == Layout::Upright || !has_large_tiles)
    }

    /// For the score on a line: the tile at which games are first cut off, unless none can reach it.
    ///
    /// The whole game on 1x16 has about a billion afterstates, nearly all of them with tiles that are reached
    /// less than once in 1e20 games. A cap that proves too low is doubled.
    pub fn first_cap(&self) -> Option<Tile> {
        let rules = &self.rules;
        let exponent = (rules.spawn.largest().exponent() + 9).max(rules.tile_at_start().exponent() + 3);
        let is_wanted = (self.goal, self.layout) == (Goal::Score, Layout::Line) && !self.solves_every_game;
        (is_wanted && exponent < rules.target.exponent()).then(|| Tile::from_exponent(exponent))
    }

    /// The cells that hold a large tile in every afterstate, a bit for each.
    pub(crate) fn fixed_cells(&self) -> u32 {
        let kept = self.rules.region.kept.as_ref().map_or(0, |kept| large_cells(&kept.tiles));
        self.rules.formation.as_ref().map_or(kept, |formation| formation.fixed_cells())
    }

    /// The top bits of a key, which tell its frame or the place in the list of keys.
    pub(crate) fn tag_bits(&self) -> usize {
        let shape = self.rules.shape;
        match (&self.rules.player, self.layout) {
            (Player::Keys(keys), _) => keys.len().next_power_of_two().ilog2() as usize,
            (_, Layout::Frames) => usize::from(!shape.is_line() && shape.rows() != shape.columns()),
            _ => 0,
        }
    }

    fn key_bits(&self, cell_bits: usize) -> usize {
        let left_out = if self.layout == Layout::Line { 1 } else { self.fixed_cells().count_ones() as usize };
        cell_bits * (self.rules.shape.cells() - left_out) + self.tag_bits()
    }

    /// The spawns on a board with this sum that do not win on the spot.
    pub(crate) fn tiles_at(&self, sum: u64) -> &[Tile] {
        let tiles = self.rules.spawn.tiles_at(sum);
        &tiles[..tiles.partition_point(|&tile| tile < self.rules.target)]
    }

    /// A bound on the relative error of any value, when the game has this many layers.
    ///
    /// Every term is positive, so a sum of n terms adds n roundings to the worst of them. Eight
    /// more cover the weights, the division and the complement; the opening is one more sum.
    pub(crate) fn rounding_bound(&self, layers: usize, openings: u64) -> f64 {
        let terms = self.rules.shape.cells() * self.rules.spawn.tiles_at(0).len();
        let roundings =
            layers as u64 * (terms as u64 + 8) + 2 * (openings + self.rules.start_tiles as u64 + 16);
        (roundings as f64 * f64::EPSILON / 2.0).exp_m1()
    }
}

fn layout(rules: &Rules, goal: Goal) -> Layout {
    let has_large_tiles = rules.first_seed().is_some_and(|seed| large_cells(&seed) != 0);
    if rules.formation.is_some() || rules.region.kept.is_some() || has_large_tiles {
        return Layout::Upright;
    }
    // A count, a horizon and every choice among boards need the values of dead tiles.
    let may_forget = matches!(goal, Goal::Probability | Goal::Score) && rules.region.is_whole_game();
    if rules.shape.is_line() && may_forget { Layout::Line } else { real_layout(rules) }
}

/// For a game with no kept or large tiles, and with none forgotten.
fn real_layout(rules: &Rules) -> Layout {
    if rules.symmetries() == Symmetry::of(rules.shape) { Layout::Frames } else { Layout::Upright }
}

fn too_large(why: &str) -> Result<Problem, String> {
    Err(format!("these rules are too large to list: {why}"))
}
