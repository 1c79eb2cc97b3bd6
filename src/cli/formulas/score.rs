//! Between scores and tiles.
//!
//! A merge scores what it makes, so each unit of a tile's value has scored once for every doubling
//! since it appeared. The tile 2^n therefore scores 2^n (n - e), where e is the mean exponent of
//! the spawns that went into it, weighted by value.

use std::f64::consts::LN_2;

use library::Tile;
use library::games::Spawn;

/// Floating point tells whole scores apart up to here.
pub const MOST_POINTS: u64 = 1 << 52;

/// What the tiles are made of: each exponent that can appear, with its weight.
pub struct Mix(Vec<(u8, f64)>);

impl Mix {
    pub fn new(spawn: &Spawn) -> Self {
        Self(spawn.tiles().iter().map(|&tile| (tile.exponent(), spawn.share(tile))).collect())
    }

    pub fn only(tile: Tile) -> Self {
        Self(vec![(tile.exponent(), 1.0)])
    }

    /// Only the smallest spawn, and only the largest, of those that can go into this tile.
    pub fn extremes(&self, tile: Tile) -> Option<[Self; 2]> {
        let exponents = || self.usable(tile).map(|(exponent, _)| exponent);
        Some(
            [exponents().min()?, exponents().max()?]
                .map(|exponent| Self::only(Tile::from_exponent(exponent))),
        )
    }

    fn usable(&self, tile: Tile) -> impl Iterator<Item = (u8, f64)> {
        self.0.iter().copied().filter(move |&(exponent, _)| exponent <= tile.exponent())
    }

    /// The mean value of a spawn that goes into this tile, and the mean exponent by value.
    fn means(&self, tile: Tile) -> (f64, f64) {
        let total = |of: fn(f64) -> f64| {
            self.usable(tile).map(|(exponent, weight)| weight * of(exponent.into())).sum::<f64>()
        };
        let value = total(f64::exp2);
        (value / total(|_| 1.0), total(|exponent| exponent * exponent.exp2()) / value)
    }

    /// For a tile that is at least the smallest spawn.
    pub fn score(&self, tile: Tile) -> f64 {
        tile.value() as f64 * (f64::from(tile.exponent()) - self.means(tile).1).max(0.0)
    }

    pub fn merges(&self, tile: Tile) -> f64 {
        (tile.value() as f64 / self.means(tile).0 - 1.0).max(0.0)
    }

    fn smallest(&self) -> Tile {
        Tile::from_exponent(self.0.iter().map(|&(exponent, _)| exponent).min().unwrap_or(1))
    }

    /// The largest tile that this many points pay for.
    pub fn tile(&self, points: f64) -> Tile {
        let tiles = std::iter::successors(Some(self.smallest()), |tile| Some(tile.doubled()));
        tiles.take_while(|&tile| self.score(tile) <= points).last().unwrap_or(self.smallest())
    }

    /// The n for which a tile 2^n would score this many points. Its whole part is that of [`Self::tile`].
    pub fn level(&self, points: f64) -> f64 {
        let tile = self.tile(points);
        let (whole, mean) = (f64::from(tile.exponent()), self.means(tile.doubled()).1);
        let level = mean + lambert_w::lambert_w0(points * LN_2 / mean.exp2()) / LN_2;
        if self.score(tile) == points { whole } else { level.clamp(whole, (whole + 1.0).next_down()) }
    }

    /// Tiles whose scores add up to about this many points, largest first, and at most one for each of `limits`.
    /// Spawned tiles score nothing, and do not show.
    pub fn likely_tiles(&self, mut points: f64, limits: impl Iterator<Item = Tile>) -> Vec<Tile> {
        let next = |limit: Tile| {
            let tile = Some(self.tile(points).min(limit)).filter(|&tile| self.score(tile) >= 1.0)?;
            points -= self.score(tile);
            Some(tile)
        };
        limits.map_while(next).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tile(value: u64) -> Tile {
        value.try_into().unwrap()
    }

    #[test]
    fn known_levels() {
        let twos = Mix::only(tile(2));
        for (points, level, tolerance) in
            [(20_492.0, 11.0007, 5e-5), (71_684.0, 12.6, 0.05), (151_796.0, 13.6, 0.05)]
        {
            assert!((twos.level(points) - level).abs() < tolerance, "{points}: {}", twos.level(points));
        }
        for exponent in 2..45 {
            let (built, points) =
                (Tile::from_exponent(exponent), f64::from(exponent - 1) * f64::from(exponent).exp2());
            assert_eq!(
                (twos.score(built), twos.level(points), twos.tile(points)),
                (points, exponent.into(), built)
            );
            assert_eq!(twos.tile(points - 1.0).doubled(), built);
            assert!(twos.level(points - 1.0) < exponent.into());
        }
        assert_eq!((twos.level(0.0), twos.merges(tile(2048))), (1.0, 1023.0));
    }

    #[test]
    fn the_classic_weights_give_the_known_forms() {
        let (mix, fours_merged) = (Mix::new(&Spawn::weighted("2:9,4:1").unwrap()), 9.0 / 11.0);
        assert!((mix.score(tile(2048)) - 2048.0 * (9.0 + fours_merged)).abs() < 1e-8);
        assert!((mix.merges(tile(2048)) - (512.0 * (1.0 + fours_merged) - 1.0)).abs() < 1e-9);
        assert!((mix.level(mix.score(tile(2048)) + 1e-6) - 11.0).abs() < 1e-9);
        assert_eq!(
            mix.likely_tiles(mix.score(tile(2048)) + mix.score(tile(64)) + 0.5, [tile(4096); 9].into_iter()),
            [tile(2048), tile(64)]
        );
    }

    #[test]
    fn a_large_tile_scores_and_merges_as_simulated() {
        let (random, goal) = (&mut fastrand::Rng::with_seed(6), tile(1 << 18));
        for typed in ["2:9,4:1", "2:1,4:1", "2:5,4:2,16:1"] {
            let spawn = Spawn::weighted(typed).unwrap();
            let (mut held, mut score, mut merges) = ([false; 20], 0u64, 0u64);
            while !held[usize::from(goal.exponent())] {
                let mut exponent = usize::from(spawn.roll(0, random).exponent());
                while std::mem::replace(&mut held[exponent], false) {
                    exponent += 1;
                    (score, merges) = (score + (1 << exponent), merges + 1);
                }
                held[exponent] = true;
            }
            let mix = Mix::new(&spawn);
            for (simulated, expected) in [(score, mix.score(goal)), (merges, mix.merges(goal))] {
                assert!(
                    (simulated as f64 / expected - 1.0).abs() < 0.01,
                    "{typed}: {simulated} against {expected}"
                );
            }
        }
    }
}
