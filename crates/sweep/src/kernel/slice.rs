//! Cuts a material into parts that can be decided apart, at no extra cost but for fetching the layers above again.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Tables;
use super::view::Half;
use crate::game::{Census, Material, Weight};

/// The spawns in the near half of those boards of a material whose near wall quadrant has a weight in a range.
///
/// That quadrant is in the lanes of both kinds of move, so a slice is some strips of every product.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slice {
    pub material: Material,
    pub weights: Range<Weight>,
}

impl Slice {
    pub const EVERY_WEIGHT: Range<Weight> = Weight::new(0, 0)..Weight::new(u32::MAX, u32::MAX);

    pub fn whole(material: Material) -> Self {
        Self { material, weights: Self::EVERY_WEIGHT }
    }

    pub fn is_whole(&self) -> bool {
        self.weights == Self::EVERY_WEIGHT
    }

    /// Cuts it near these shares of its work, which ascend from 0 to 1. A part may be empty.
    pub fn cut(&self, tables: &Tables, census: &Census, shares: impl IntoIterator<Item = f64>) -> Vec<Self> {
        let mut work = BTreeMap::<Weight, f64>::new();
        for view in &tables.views {
            let other_cells = tables.game.rules.shape.cells() - view.lines[0] * view.frame.side_widths()[0];
            let runs = view.pairs(Half::Near).flat_map(|[wall, _]| &wall.runs);
            for run in runs.filter(|run| {
                self.weights.contains(&run.weight) && run.weight.is_part_of(self.material.weight)
            }) {
                let rest = (0..=other_cells)
                    .map(|tiles| census.sequences(tiles, self.material.weight - run.weight) as f64);
                *work.entry(run.weight).or_default() += run.count as f64 * rest.sum::<f64>();
            }
        }
        let total: f64 = work.values().sum();
        let bound = |share: f64| {
            let mut done = 0.0;
            let past = work.iter().find(|&(_, work)| {
                done += work;
                done - work / 2.0 > share * total
            });
            past.map_or(self.weights.end, |(&weight, _)| weight)
        };
        let bounds = Vec::from_iter(
            [self.weights.start].into_iter().chain(shares.into_iter().map(bound)).chain([self.weights.end]),
        );
        bounds.windows(2).map(|pair| Self { material: self.material, weights: pair[0]..pair[1] }).collect()
    }
}
