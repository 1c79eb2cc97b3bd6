//! The values of the tiles that appear after each move: random with weights, or in a fixed order.

use std::{collections::BTreeMap, fmt};

use super::{Tile, text};

const MAX_SEQUENCE: usize = 256;

/// Which values can appear.
#[derive(Clone, Debug, PartialEq)]
pub enum Spawn {
    /// Ascending tiles with their probabilities, all above 0.
    Weighted { tiles: Vec<Tile>, shares: Vec<f64> },
    /// Tiles in a repeating order. The next one follows from the tile sum.
    Sequence(Vec<Tile>),
}

impl Spawn {
    /// Reads `2:0.9,4:0.1`, `2:90%,4:10%` or `2`. Without weights all values are equally likely.
    pub fn weighted(typed: &str) -> Result<Self, String> {
        let tight = text::join(typed.split([':', '=']).map(str::trim), ":");
        let items: Vec<&str> = text::items(&tight).collect();
        let mut weights = BTreeMap::new();
        for item in &items {
            if item.contains(':') != items[0].contains(':') {
                return Err(format!(
                    "`{typed}`: give every value a weight, or none, and write decimals with a point, as in 2:0.9,4:0.1"
                ));
            }
            let (value, weight) = item.split_once(':').unwrap_or((item, "1"));
            let tile: Tile = value.parse()?;
            if weights.insert(tile, parse_weight(weight)?).is_some() {
                return Err(format!("the value {tile} is given twice"));
            }
        }
        weights.retain(|_, weight| *weight > 0.0);
        let total: f64 = weights.values().sum();
        if weights.is_empty() || !total.is_finite() {
            return Err("give at least one value with a finite weight above 0, as in 2:0.9,4:0.1".into());
        }
        // Shares that already add up are kept as they are, so that printed rules read back the same.
        let total = if (total - 1.0).abs() < 1e-9 { 1.0 } else { total };
        let share = |weight: &f64| twelve_digits(weight / total).max(1e-300);
        Ok(Self::Weighted {
            shares: weights.values().map(share).collect(),
            tiles: weights.into_keys().collect(),
        })
    }

    pub fn sequence(typed: &str) -> Result<Self, String> {
        let tiles: Vec<Tile> = text::items(typed).map(str::parse).collect::<Result<_, _>>()?;
        if !(1..=MAX_SEQUENCE).contains(&tiles.len()) {
            return Err(format!("give 1 to {MAX_SEQUENCE} values, as in 2,4"));
        }
        Ok(Self::Sequence(tiles))
    }

    pub fn tiles(&self) -> &[Tile] {
        let (Self::Weighted { tiles, .. } | Self::Sequence(tiles)) = self;
        tiles
    }

    pub fn smallest(&self) -> Tile {
        self.tiles().iter().copied().fold(Tile::MAX, Tile::min)
    }

    pub fn largest(&self) -> Tile {
        self.tiles().iter().copied().fold(self.smallest(), Tile::max)
    }

    /// The chance that a spawn is this tile, where it can be.
    pub fn share(&self, tile: Tile) -> f64 {
        let Self::Weighted { tiles, shares } = self else { return 1.0 };
        tiles.binary_search(&tile).map_or(0.0, |at| shares[at] / shares.iter().sum::<f64>())
    }

    /// A random spawn for a board with this tile sum.
    pub fn roll(&self, sum: u64, random: &mut fastrand::Rng) -> Tile {
        let (tiles, mut roll) = (self.tiles_at(sum), random.f64());
        let rolled = tiles.iter().find(|&&tile| {
            roll -= self.share(tile);
            roll < 0.0
        });
        *rolled.unwrap_or(&tiles[0])
    }

    /// What can appear on a board with this tile sum, ascending. Empty for a sum that a sequence never has.
    pub fn tiles_at(&self, sum: u64) -> &[Tile] {
        let Self::Sequence(tiles) = self else {
            return self.tiles();
        };
        let mut left = sum % tiles.iter().map(|tile| tile.value()).sum::<u64>();
        for tile in tiles {
            if left == 0 {
                return std::slice::from_ref(tile);
            }
            match left.checked_sub(tile.value()) {
                Some(rest) => left = rest,
                None => break,
            }
        }
        &[]
    }
}

fn parse_weight(typed: &str) -> Result<f64, String> {
    let digits = typed.trim_end_matches('%');
    let mantissa = digits.split(['e', 'E']).next().unwrap_or(digits);
    match digits.parse::<f64>() {
        // A weight that rounds to 0 would silently take a value away from the adversary.
        Ok(0.0) if mantissa.contains(|c| matches!(c, '1'..='9')) => {
            Err(format!("the weight `{typed}` is too small to tell from 0"))
        }
        Ok(weight) if weight >= 0.0 && weight.is_finite() => Ok(weight),
        _ => Err(format!("the weight `{typed}` is not a number of 0 or more")),
    }
}

/// Makes `2:90,4:10` and `2:0.9,4:0.1` the same rules, whatever the division rounds to.
fn twelve_digits(share: f64) -> f64 {
    format!("{share:.11e}").parse().unwrap_or(share)
}

impl fmt::Display for Spawn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Weighted { tiles, shares } if tiles.len() > 1 => {
                let pairs = tiles.iter().zip(shares).map(|(tile, share)| format!("{tile}:{share:?}"));
                f.write_str(&text::join(pairs, ","))
            }
            _ => f.write_str(&text::join(self.tiles(), ",")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_normalised_however_they_are_typed() {
        for typed in ["2:90,4:10", "4:1, 2:9", "2: 90%; 4: 10%", "2=.9 4=.1 8=0", "2:0.27,4:0.03"] {
            assert_eq!(Spawn::weighted(typed).unwrap().to_string(), "2:0.9,4:0.1", "{typed}");
        }
    }

    #[test]
    fn printed_weights_read_back_the_same() {
        for typed in ["2,4,8", "2:1,4:6", "2:1e300,4:1e-300", "4:7"] {
            let spawn = Spawn::weighted(typed).unwrap();
            assert_eq!(Spawn::weighted(&spawn.to_string()).unwrap(), spawn, "{typed}");
        }
    }

    #[test]
    fn bad_weights_are_refused() {
        for typed in ["", "2:0", "3", "2:-1", "2:nan", "2,2", "2:1,4", "2:0,9;4:0,1", "2:1,4:1e-999"] {
            assert!(Spawn::weighted(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn a_sequence_follows_from_the_sum() {
        let spawn = Spawn::sequence("2,4").unwrap();
        let next = |sum| text::join(spawn.tiles_at(sum), ",");
        assert_eq!([0, 2, 4, 6, 8].map(next), ["2", "4", "", "2", "4"]);
    }
}
