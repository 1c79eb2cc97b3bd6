//! How much of a batch each rank gets. Boards differ in cost, and so do machines, so the shares follow the times.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::game::Material;

/// A rank is not given a slice for less than this part of an even share.
const TOLERANCE: f64 = 0.03;
/// No rank gets less than this part of an even share, or more than its inverse, which keeps their memory alike.
const LEAST_SHARE: f64 = 0.6;
const USUAL_BOARD_SECONDS: f64 = 1e-9;

pub struct Shares {
    /// By rank. Only their ratios count.
    weights: Vec<f64>,
    /// By their large tiles and spares: the seconds that a board of the last such material took.
    board_seconds: BTreeMap<(u32, u32), f64>,
}

impl Shares {
    pub fn even(ranks: usize) -> Self {
        Self { weights: vec![1.0; ranks], board_seconds: BTreeMap::new() }
    }

    /// The seconds that a material of so many boards is likely to take. A new one is taken to be like the one before it.
    pub fn cost(&self, material: &Material, boards: u64) -> f64 {
        let earlier = self.board_seconds.range(..=kind(material)).next_back();
        let known = earlier.or(self.board_seconds.first_key_value());
        boards as f64 * known.map_or(USUAL_BOARD_SECONDS, |(_, &seconds)| seconds)
    }

    /// Takes what each rank has spent on a material. The time of a slow rank counts for less.
    pub fn learn(&mut self, material: &Material, boards: u64, seconds: impl Iterator<Item = f64>) {
        let seconds: f64 = seconds.zip(&self.weights).map(|(seconds, weight)| seconds * weight).sum();
        self.board_seconds.insert(kind(material), (seconds + 1e-6) / boards as f64);
    }

    /// For the part of a batch that lies in this range, of 0 to 1: the first rank that has some of it, and where
    /// each later one takes over, as a share of the part.
    pub fn divide(&self, Range { start, end }: Range<f64>) -> (usize, Vec<f64>) {
        let (total, tolerance) = (self.weights.iter().sum::<f64>(), TOLERANCE / self.weights.len() as f64);
        let bounds = (1..self.weights.len()).map(|rank| self.weights[..rank].iter().sum::<f64>() / total);
        let first =
            bounds.clone().filter(|&bound| bound <= start.midpoint(end).min(start + tolerance)).count();
        let cuts = bounds.skip(first).take_while(|&bound| bound < end - tolerance);
        (first, cuts.map(|cut| (cut - start) / (end - start)).collect())
    }

    /// Goes half of the way to the shares with which the last batch would have taken every rank as long.
    pub fn adjust(&mut self, seconds: &[f64]) {
        let mean = seconds.iter().sum::<f64>() / seconds.len() as f64;
        for (weight, own) in self.weights.iter_mut().zip(seconds) {
            *weight *= ((mean + 1e-3) / (own + 1e-3)).sqrt();
        }
        let mean = self.weights.iter().sum::<f64>() / self.weights.len() as f64;
        self.weights
            .iter_mut()
            .for_each(|weight| *weight = (*weight / mean).clamp(LEAST_SHARE, LEAST_SHARE.recip()));
    }
}

/// What a material has in common with those of other layers.
fn kind(material: &Material) -> (u32, u32) {
    (material.weight.large(), material.spares)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Weight;

    #[test]
    fn a_material_costs_what_its_like_did_in_the_layer_before() {
        let material = |small, large| Material { weight: Weight::new(small, large), spares: 0 };
        let mut shares = Shares::even(2);
        shares.learn(&material(50, 1), 100, [1.0, 2.0].into_iter());
        shares.learn(&material(18, 3), 100, [0.0, 8.0].into_iter());
        let costs = [0, 1, 2, 3].map(|large| shares.cost(&material(16, large), 200).round());
        assert_eq!(costs, [6.0, 6.0, 6.0, 16.0]);
    }

    #[test]
    fn a_slow_rank_gets_less_but_never_nothing() {
        let mut shares = Shares::even(2);
        assert_eq!([shares.divide(0.0..1.0), shares.divide(0.49..0.9)], [(0, vec![0.5]), (1, vec![])]);
        let mut settle = |slowness: f64| {
            for _ in 0..30 {
                let first = shares.divide(0.0..1.0).1[0];
                shares.adjust(&[100.0 * first, 100.0 * (1.0 - first) * slowness]);
            }
            shares.divide(0.0..1.0).1[0]
        };
        assert!((settle(2.0) - 2.0 / 3.0).abs() < 0.01);
        assert!((0.67..0.75).contains(&settle(100.0)));
    }
}
