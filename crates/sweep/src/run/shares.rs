//! How much of a batch each rank gets. Boards differ in cost, and so do machines, so the shares follow the times.

use std::ops::Range;

/// A rank is not given a slice for less than this part of an even share.
const TOLERANCE: f64 = 0.03;
/// No rank gets less than this part of an even share, or more than its inverse, which keeps their memory alike.
const LEAST_SHARE: f64 = 0.6;

pub struct Shares {
    /// By rank. Only their ratios count.
    weights: Vec<f64>,
}

impl Shares {
    pub fn even(ranks: usize) -> Self {
        Self { weights: vec![1.0; ranks] }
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

#[cfg(test)]
mod tests {
    use super::*;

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
