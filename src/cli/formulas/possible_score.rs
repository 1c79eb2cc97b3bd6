//! What is certain about a score: whether any game has it, and what it says together with a board.
//!
//! A merge scores the tile that it makes. So a tile 2^n that was built from spawns of 2^e has scored
//! (n - e) 2^n, and a board fixes its score up to which tiles were spawned.

use std::collections::BTreeMap;

use indicatif::HumanCount;
use library::games::{Rules, Spawn};
use library::{Grid, Tile};

/// How a board with a known score came about.
#[derive(Debug, PartialEq)]
pub enum Spawned {
    /// How often each tile appeared, the opening included.
    Exactly(BTreeMap<Tile, u64>),
    /// With three or more spawn values the score does not tell. This bounds the number of spawns.
    Between(u64, u64),
}

/// Fails with the reason if no game that starts with an opening can have this score.
pub fn check(points: u64, rules: &Rules) -> Result<(), String> {
    let (step, most) = (2 * rules.spawn.smallest().value(), most_points(rules));
    if !points.is_multiple_of(step) {
        Err(format!(
            "no game scores {}: a merge scores the tile that it makes, so every score is a multiple of {step}",
            HumanCount(points)
        ))
    } else if points > most {
        Err(format!(
            "no game on {} with the spawns {} scores {}, or any more than {}. If it was played on another \
             board, give --board",
            rules.shape,
            rules.spawn,
            HumanCount(points),
            HumanCount(most)
        ))
    } else {
        Ok(())
    }
}

/// No game scores more. For 2s and 4s on c cells this is 4 (c - 1) (2^c - 1).
///
/// The fullest board holds the largest spawn and each of its doubles, one a cell, and scores most if
/// built from the smallest spawn.
pub fn most_points(rules: &Rules) -> u64 {
    let (small, large, cells) = (rules.spawn.smallest(), rules.spawn.largest(), rules.shape.cells() as u64);
    let head_start = u64::from(large.exponent() - small.exponent());
    let all_small: u64 =
        fullest_board(rules).map(|tile| tile.value() * u64::from(tile.exponent() - small.exponent())).sum();
    // Each of those tiles is completed in the last free cell, which takes a spawn of the larger value.
    all_small - if head_start == 1 { cells * large.value() } else { 0 }
}

/// The most that the largest tile of a board can be, then the second largest, and so on.
///
/// Just before there are k tiles of some value, there are k + 1 of at least half that value. So each
/// doubling of the largest spawn costs one cell.
pub fn fullest_board(rules: &Rules) -> impl Iterator<Item = Tile> {
    let least = rules.spawn.largest().exponent();
    (least..least + rules.shape.cells() as u8).rev().map(Tile::from_exponent)
}

/// The spawns that this board and this score imply. Fails with the reason if the two do not fit.
pub fn spawned(points: u64, board: &Grid, rules: &Rules) -> Result<Spawned, String> {
    let (smallest, mut values) = (rules.spawn.smallest(), rules.spawn.tiles().to_vec());
    values.sort();
    values.dedup();
    values.retain(|&value| Some(value) <= board.largest());
    let largest = fullest_board(rules).next().expect("a board has cells");
    if let Some(tile) = board.tiles().find(|tile| !(smallest..=largest).contains(tile)) {
        return Err(format!(
            "no game on {} with the spawns {} has the tile {tile}",
            rules.shape, rules.spawn
        ));
    }
    let mut tiles = Vec::from_iter(board.tiles());
    tiles.sort_by(|a, b| b.cmp(a));
    if let Some(at) = tiles.iter().zip(fullest_board(rules)).position(|(&tile, most)| tile > most) {
        return Err(format!(
            "no game on {} with the spawns {} has {} of {} or more",
            rules.shape,
            rules.spawn,
            if at == 0 { "a tile".into() } else { format!("{} tiles", at + 1) },
            tiles[at]
        ));
    }
    let largest_part = |tile: Tile| values.iter().copied().rfind(|&value| value <= tile).unwrap_or(smallest);
    let score_from = |tile: Tile, part: Tile| tile.value() * u64::from(tile.exponent() - part.exponent());
    let least: u64 = board.tiles().map(|tile| score_from(tile, largest_part(tile))).sum();
    let most: u64 = board.tiles().map(|tile| score_from(tile, smallest)).sum();
    let misfit =
        |fitting: String| format!("a game with this board has scored {fitting}, not {}", HumanCount(points));

    if let Spawn::Sequence(order) = &rules.spawn {
        let counts = spawns_in_order(order, board.sum());
        let saved = counts.iter().map(|(&tile, count)| count * score_from(tile, smallest)).sum();
        return match most.checked_sub(saved).filter(|&score| score >= least) {
            Some(score) if score == points => Ok(Spawned::Exactly(counts)),
            Some(score) => Err(misfit(HumanCount(score).to_string())),
            None => Err(format!("no game with the spawn sequence {} has these tiles", rules.spawn)),
        };
    }
    if !(least..=most).contains(&points) {
        let range = if least < most { format!("from {} to ", HumanCount(least)) } else { String::new() };
        return Err(misfit(format!("{range}{}", HumanCount(most))));
    }
    let all_small = board.sum() / smallest.value();
    match values[..] {
        [only] => Ok(Spawned::Exactly([(only, all_small)].into())),
        [small, large] => {
            // Each spawn of the larger value costs the points that building it would have scored.
            let (missed, each) = (most - points, score_from(large, small));
            if !missed.is_multiple_of(each) {
                return Err(misfit(format!("{} less a multiple of {each}", HumanCount(most))));
            }
            let count = missed / each;
            Ok(Spawned::Exactly(
                [(small, all_small - count * large.value() / small.value()), (large, count)].into(),
            ))
        }
        _ => Ok(Spawned::Between(
            board.tiles().map(|tile| tile.value() / largest_part(tile).value()).sum(),
            all_small,
        )),
    }
}

/// How often each tile of a repeating order has appeared when the tiles add up to `sum`.
fn spawns_in_order(order: &[Tile], sum: u64) -> BTreeMap<Tile, u64> {
    let round: u64 = order.iter().map(|tile| tile.value()).sum();
    let (mut counts, mut so_far) = (BTreeMap::new(), 0);
    for &tile in order {
        so_far += tile.value();
        *counts.entry(tile).or_default() += sum / round + u64::from(so_far <= sum % round);
    }
    counts
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use library::settings::Setup;

    use super::*;

    fn rules(board: &str, spawn: &str) -> Rules {
        let (spawn, spawn_sequence) = match spawn.strip_prefix("order ") {
            Some(order) => (None, Some(order.into())),
            None => (Some(spawn.into()), None),
        };
        Setup { board: Some(board.into()), spawn, spawn_sequence, ..Setup::default() }.validate().unwrap()
    }

    #[test]
    fn the_most_points_are_those_of_the_best_game() {
        assert_eq!(
            [("4x4", "2,4"), ("2x3", "2,4")].map(|(b, s)| most_points(&rules(b, s))),
            [3_932_100, 1260]
        );
        for (board, spawn, is_reached) in
            [("2x2", "2,4", true), ("2x2", "2", true), ("2x2", "2,8", false), ("1x4", "2,4,8", false)]
        {
            fn best(state: Grid, rules: &Rules, known: &mut HashMap<Grid, u64>) -> u64 {
                if let Some(&points) = known.get(&state) {
                    return points;
                }
                let mut most = 0;
                for (_, after, _) in rules.replies(&state, 0) {
                    for next in rules.spawns(&after, after.sum()) {
                        most = most.max(state.gain(&after) + best(next, rules, known));
                    }
                }
                known.insert(state, most);
                most
            }
            let (rules, mut known, mut most) = (rules(board, spawn), HashMap::new(), 0);
            let _ = rules.for_each_start(|start| {
                most = most.max(best(start, &rules, &mut known));
                std::ops::ControlFlow::<()>::Continue(())
            });
            assert!(
                most <= most_points(&rules) && is_reached == (most == most_points(&rules)),
                "{spawn}: {most}"
            );
        }
    }

    #[test]
    fn a_played_game_is_recovered_from_its_board_and_score() {
        let random = &mut fastrand::Rng::with_seed(3);
        for spawn in ["2:9,4:1", "2", "4:1,16:1", "order 2,2,4,8", "2,4,8"] {
            let rules = rules("3x4", spawn);
            let (mut board, mut points, mut counts) = (Grid::empty(rules.shape), 0, BTreeMap::new());
            loop {
                let empty = Vec::from_iter((0..12).filter(|&cell| board.get(cell).is_none()));
                let tile = rules.spawn.roll(board.sum(), random);
                board = board.with(empty[random.usize(..empty.len())], Some(tile));
                *counts.entry(tile).or_insert(0) += 1;
                assert_eq!(check(points, &rules), Ok(()));
                match spawned(points, &board, &rules).unwrap() {
                    Spawned::Exactly(mut found) => {
                        found.retain(|_, count| *count > 0);
                        assert_eq!(found, counts, "{spawn}: {board}");
                    }
                    Spawned::Between(least, most) => assert!((least..=most).contains(&counts.values().sum())),
                }
                let Some((_, after, _)) = random.choice(rules.replies(&board, 0)) else { break };
                (points, board) = (points + board.gain(&after), after);
            }
            assert!(points > 100, "{spawn}");
        }
    }
}
