//! What one run of the engine computes.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use rules::{Rules, Tile};

/// Start states are held in memory.
const MOST_OPENINGS: u64 = 5_000_000;
/// Five bits a cell.
const WIDEST_EXPONENT: u8 = 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Goal {
    Probability,
    /// Of the probability, keeping this many boards of each layer.
    Bounds {
        beam: u64,
    },
    Score,
    Count {
        max_sum: Option<u64>,
    },
}

impl Goal {
    pub fn method(self) -> &'static str {
        if let Self::Bounds { .. } = self { "beam" } else { "expectimax" }
    }
}

pub struct Game {
    /// With a target that every stored tile is below. Where play goes on to the end, it is out of reach.
    pub rules: Rules,
    pub goal: Goal,
}

impl Game {
    /// Fails with the reason when the engine cannot take these rules.
    pub fn new(rules: &Rules, has_target: bool, goal: Goal) -> Result<Self, String> {
        let mut limit = rules.tile_ceiling().doubled();
        if has_target {
            limit = limit.min(rules.target);
        }
        if let Goal::Count { max_sum: Some(sum) } = goal {
            limit = limit.min(Tile::from_exponent(sum.clamp(2, 1 << 62).ilog2() as u8 + 1));
        }
        if limit.exponent() > WIDEST_EXPONENT {
            return Err(format!(
                "its tiles might reach {}, and a board holds at most 2^30",
                rules.tile_ceiling()
            ));
        }
        let mut openings = 0;
        let flow = rules.for_each_start(|_| {
            openings += 1;
            if openings > MOST_OPENINGS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if flow.is_break() {
            return Err(format!("they have more than {MOST_OPENINGS} openings. Give fewer start-tiles"));
        }
        Ok(Self { rules: rules.with_target(limit), goal })
    }

    /// Whether a `u64` holds every key.
    pub fn fits_nibbles(&self) -> bool {
        let shape = self.rules.shape;
        let frame_bits = usize::from(!shape.is_line() && shape.rows() != shape.columns());
        4 * shape.cells() + frame_bits <= 64 && self.rules.target.exponent() <= 15
    }

    /// The spawns in this layer that do not win on the spot.
    pub fn tiles_at(&self, sum: u64) -> &[Tile] {
        let tiles = self.rules.spawn.tiles_at(sum);
        &tiles[..tiles.partition_point(|&tile| tile < self.rules.target)]
    }

    /// A bound on the relative error of any value, when the game has this many layers.
    ///
    /// Every term is positive, so a sum of n terms adds n roundings to the worst of them. Eight
    /// more cover the weights, the division and the complement; the opening is one more sum.
    pub fn rounding_bound(&self, layers: usize, openings: u64) -> f64 {
        let terms = self.rules.shape.cells() * self.rules.spawn.tiles_at(0).len();
        let roundings =
            layers as u64 * (terms as u64 + 8) + 2 * (openings + self.rules.start_tiles as u64 + 16);
        (roundings as f64 * f64::EPSILON / 2.0).exp_m1()
    }
}
