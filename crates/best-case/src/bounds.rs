//! The fewest moves that could make a tile, if geometry never stood in the way.
//!
//! The target is made of tiles that add up to it, and a tile doubles at most once a move. So a
//! tile that is k doublings short helps only if it appears at least k moves before the end.

use rules::{Rules, Spawn, Tile};

/// No game reaches the target in fewer moves.
pub fn fewest_moves(rules: &Rules) -> u64 {
    let start = *rules.start_sums().end();
    let luckiest = |sum: u64| *rules.spawn.tiles_at(sum).last().expect("play reaches this sum");
    let spawns = |mut sum: u64| {
        std::iter::repeat_with(move || {
            let tile = luckiest(sum);
            sum += tile.value();
            tile
        })
    };
    let opening: Vec<Tile> = match rules.from {
        Some(position) => position.tiles().collect(),
        None => spawns(0).take(rules.start_tiles).collect(),
    };
    let period = if let Spawn::Sequence(tiles) = &rules.spawn { tiles.len() } else { 1 };
    let cycle: Vec<Tile> = spawns(start).take(period).collect();

    let target = rules.target;
    let in_time = |tile: Tile, moves_left: u64| {
        tile.value() * u64::from(u64::from(target.exponent().saturating_sub(tile.exponent())) <= moves_left)
    };
    let helpful_sum = |moves: u64| {
        // Whole cycles that end this long before the last move all count.
        let cycles = moves.saturating_sub(target.exponent().into()) / period as u64;
        let late = (cycles * period as u64 + 1..=moves).zip(cycle.iter().cycle());
        cycles * cycle.iter().map(|tile| tile.value()).sum::<u64>()
            + late.map(|(after_move, &tile)| in_time(tile, moves - after_move)).sum::<u64>()
            + opening.iter().map(|&tile| in_time(tile, moves)).sum::<u64>()
    };
    let (mut least, mut most) = (0, target.value() + 64);
    while least < most {
        let middle = least.midpoint(most);
        (least, most) =
            if helpful_sum(middle) >= target.value() { (least, middle) } else { (middle + 1, most) };
    }
    least
}

/// A rougher bound on the moves still to come, from an afterstate with this tile sum that has not won.
pub fn moves_to_come(rules: &Rules, sum: u64) -> u64 {
    let (target, largest) = (rules.target, rules.spawn.largest());
    match target.value().saturating_sub(sum).div_ceil(largest.value()) {
        0 => u64::from(largest < target),
        spawns => spawns - 1 + u64::from(target.exponent().saturating_sub(largest.exponent())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rules::Setup;

    /// John Lees-Miller, "The Mathematics of 2048: Minimum Moves to Win with Markov Chains".
    #[test]
    fn the_published_bounds() {
        let bound = |spawn: &str| {
            fewest_moves(&Setup { spawn: Some(spawn.into()), ..Setup::default() }.validate().unwrap())
        };
        assert_eq!([bound("2:9,4:1"), bound("2"), bound("2,2048")], [519, 1032, 0]);
    }
}
