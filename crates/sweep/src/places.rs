//! Translates the sweep's game and addresses into the second solver's terms, and back.

use checker::solver::{self, Horizon, LargeTiles, Place, Spawns, Start};
use rules::{Loss, Player, Rules, Spawn, SpawnCells};

use crate::game::{Game, Pass, PastHorizon, Weight};
use crate::layers::{block_key, listed_block_key};
use crate::layout::{Address, Class, Layout, MatrixKey};

/// The player must not be a list of keys.
pub fn second_solver_game(rules: &Rules, pass: Pass) -> solver::Game {
    let values = rules.spawn.tiles().iter().map(|tile| tile.value()).collect();
    solver::Game {
        rows: rules.shape.rows(),
        columns: rules.shape.columns(),
        target: rules.target.value(),
        spawns: if let Spawn::Sequence(_) = rules.spawn {
            Spawns::Sequence(values)
        } else {
            Spawns::Values(values)
        },
        spawns_on_border: rules.spawn_cells == SpawnCells::Border,
        loses_when_full: rules.loss == Loss::BoardFull,
        any_player: rules.player == Player::Any,
        start: rules.from.map_or(Start::Opening(rules.start_tiles), |position| {
            Start::Position(position.tiles().map(u64::from).collect())
        }),
        large_tiles: match (pass.threshold(), pass.large_tiles()) {
            (Some(threshold), _) => LargeTiles::Coarse(threshold.value()),
            (_, Some(large)) => LargeTiles::Exact(large.least.value()),
            _ => LargeTiles::None,
        },
        horizon: pass.horizon().map(|(sum, past)| Horizon { sum, is_safe: past == PastHorizon::Safe }),
        min_mass: pass.min_mass(),
        max_mass: pass.large_tiles().and_then(|large| large.max_mass),
        max_large_tiles: pass.large_tiles().and_then(|large| large.max_count),
        max_small_sum: pass.large_tiles().and_then(|large| large.max_small_sum),
        corner: pass.corner().map(|corner| corner.least.value()),
        max_rest: pass.corner().and_then(|corner| corner.max_rest),
        is_pruned: pass.is_pruned(),
    }
}

pub fn place(layout: &Layout, Address { key, row, column }: Address) -> Place {
    let [rows, columns] = layout.sides(key);
    let ((near, row), (far, column)) = (rows.within_pattern(row), columns.within_pattern(column));
    match block_key(key, near, far) {
        Some(key) => Place { key, row, column },
        None => Place { key: listed_block_key(key, near, far), row: column, column: row },
    }
}

/// `None` if the layout has no such board.
pub fn address(game: &Game, layout: &Layout, Place { key, row, column }: Place) -> Option<Address> {
    let [length, near_mask, far_mask, near_large, near_small, far_large, far_small] = key;
    let frame = game.frames.iter().find(|frame| frame.length == length as usize)?;
    let side = |lines: usize, mask: u32, weight, within: u64| {
        let is_full = mask.count_ones() as usize == lines * frame.length;
        let class = Class { length: length as u8, lines: lines as u8, is_full, weight };
        Some((class, layout.members(class)?.member_at(mask, within)?))
    };
    let (rows, row) = side(frame.half_lines()[0], near_mask, Weight::new(near_small, near_large), row)?;
    let (columns, column) = side(frame.half_lines()[1], far_mask, Weight::new(far_small, far_large), column)?;
    Some(Address::new(MatrixKey { rows, columns }, row, column))
}

/// How many boards a place stands for: two if its flip is not listed.
pub fn copies(game: &Game, Place { key: [length, near_mask, far_mask, ..], .. }: &Place) -> u64 {
    let is_even = game.frames.iter().any(|frame| frame.length == *length as usize && frame.lines % 2 == 0);
    1 + u64::from(is_even && near_mask != far_mask)
}
