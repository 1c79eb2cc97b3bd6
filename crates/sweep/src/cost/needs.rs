//! The sizes of what cannot go to the disk, from the widest layer of a pass.

use super::total;
use crate::game::{Census, Frame, Game, Weight, packed_patterns, weighed_patterns};
use crate::kernel::{LineMoves, most_probes};

/// A table's entry has 26 bits for a row.
const LARGEST_CLASS: u64 = 1 << 26;
/// A quadrant is in several of a view's sets.
const QUADRANT_BYTES: u64 = 400;
/// While the layout is made, for each kind of wall quadrant with each of open quadrant.
const KIND_PAIR_BYTES: u64 = 48;
/// A family's matrices in the indexes of four layers.
const FAMILY_INDEX_BYTES: u64 = 1200;
/// A block's hash, in the layer and in a message or a checkpoint.
const HASH_BYTES: u64 = 170;
/// Move tables and buffers for one half of a family, while a thread works on it.
const HALF_BYTES: u64 = 200;
/// What the cache takes for the tables of a material: for each near or far half, and for each combination of each
/// family. Fitted to boards from 3x3 to 4x5, within a factor of 2.
const MATERIAL_HALF_BYTES: u64 = 35;
const COMBINATION_TABLE_BYTES: u64 = 1700;
/// A coarse pass dies out above its widest layer, with tables of about this part of that layer's.
const COARSE_TABLE_DIVISOR: u64 = 6;
/// The rows of a matrix are padded to whole words, which is most of a narrow one. This is for each half of a material.
const PADDING_BITS_A_HALF: f64 = 24.0;
/// For each open half and each probe, in a thin slice.
const SLICE_BYTES_A_WORD: u64 = 6;
/// A pruned layout notes of every half whether it is kept.
const HALVES_A_BYTE: u64 = 4;

#[derive(Clone, Default)]
pub struct Needs {
    /// For the layout, the views and the indexes.
    pub fixed_bytes: u64,
    /// The bits of the largest family, both ways up.
    pub family_bytes: u64,
    /// That family's move tables and buffers.
    pub table_bytes: u64,
    /// The move tables of a large material. Each of its slices needs them all.
    pub material_table_bytes: u64,
    /// The halves that those tables list.
    pub material_halves: u64,
    /// A family's moves lead into about so many times its own bits, over all spawns.
    pub fan_out: u64,
    /// The kernel's states for a board of the largest material, over all spawns. Each is a bit of scratch memory.
    pub states_a_board: f64,
    /// What even a thin slice of that material takes of it: a strip or two for each combination.
    pub slice_bytes: u64,
    /// The bits that a stored matrix takes for a board.
    pub bits_a_board: f64,
    pub materials: u64,
    pub largest_material: u64,
    /// Those of all the families of the layer.
    pub combinations: u64,
    /// Each half, with and without each spawn.
    pub halves: u64,
}

impl Needs {
    /// From the sum of a layer, usually the widest, and the boards of all.
    pub fn new(game: &Game, census: &Census, widest: u64, boards: u64) -> Self {
        let fan_out = spawn_values(game) * if game.large < game.rules.target { 3 } else { 1 };
        let mut needs = Self { fan_out, ..Self::default() };
        let mut materials = Vec::from_iter(
            game.materials(widest)
                .iter()
                .map(|material| (census.listed_boards(material.weight), material.weight)),
        );
        materials.retain(|&(boards, _)| boards > 0);
        materials.sort_unstable_by(|a, b| b.cmp(a));
        needs.materials = materials.len() as u64;
        needs.largest_material = materials.first().map_or(0, |&(boards, _)| boards);
        let states = materials.first().map_or(0.0, |&(_, weight)| census.states(weight));
        needs.states_a_board = states * most_probes(game) as f64 / needs.largest_material.max(1) as f64;
        for frame in &game.frames {
            let quadrants = needs.add_layout(game, frame, boards);
            if quadrants > LARGEST_CLASS {
                needs.fixed_bytes = u64::MAX;
                break;
            }
            needs.add_families(game, census, frame, &materials);
        }
        let padding = needs.material_halves as f64 * PADDING_BITS_A_HALF;
        needs.bits_a_board = 1.0 + padding / needs.largest_material.max(1) as f64;
        if needs.fixed_bytes == u64::MAX {
            // Such a pass never starts, and its sizes would overflow when the memory is shared out.
            return Self {
                family_bytes: 0,
                table_bytes: 0,
                material_table_bytes: 0,
                slice_bytes: 0,
                ..needs
            };
        }
        needs
    }

    /// Adds what a frame takes whatever the layer, in a pass of so many boards. Gives the number of its wall quadrants.
    fn add_layout(&mut self, game: &Game, frame: &Frame, boards: u64) -> u64 {
        let codes = u64::from(game.greatest_code());
        let near = packed_patterns(frame.half_lines()[0], frame.length);
        let [wall, open] = frame.side_widths().map(|width| packed_patterns(frame.half_lines()[0], width));
        let over = |patterns: &[u64], count: &dyn Fn(u64) -> u64| {
            total((0..).zip(patterns).map(|(tiles, &patterns)| patterns.saturating_mul(count(tiles))))
        };
        let contents = |tiles: u64| codes.saturating_pow(tiles as u32);
        let multisets =
            |tiles: u64| (1..=tiles).fold(1u64, |count, tile| count.saturating_mul(codes - 1 + tile) / tile);
        let (quadrants, kind_pairs) =
            (over(&wall, &contents), over(&wall, &multisets).saturating_mul(over(&open, &multisets)));
        self.fixed_bytes = total([
            self.fixed_bytes,
            quadrants.saturating_mul(QUADRANT_BYTES),
            kind_pairs.saturating_mul(KIND_PAIR_BYTES),
            LineMoves::long_bytes(game, frame.length),
        ]);
        self.halves = total([self.halves, over(&near, &contents).saturating_mul(3 + spawn_values(game))]);
        if game.pass.is_pruned() {
            // Only the classes that a layer has are looked at.
            let halves = over(&near, &contents).min(boards);
            self.fixed_bytes = total([self.fixed_bytes, halves / HALVES_A_BYTE]);
        }
        quadrants
    }

    /// Adds what a frame's families take. The materials come with their boards, the largest first.
    fn add_families(&mut self, game: &Game, census: &Census, frame: &Frame, materials: &[(u64, Weight)]) {
        let [near, far] = frame.half_lines().map(|lines| packed_patterns(lines, frame.length));
        let mut families = 0;
        let mut table_bytes = 0;
        let mut most_halves = 0;
        // These halves are also those of the other frame's moves across its lines. That frame has as many
        // lines as these have cells, and with an odd number it has two views, each with its own tables.
        let views = 1 + frame.length as u64 % 2;
        // One for the room that each line has on its open side, and for the side of the spawn.
        let combinations = 2 * (frame.length as u64 / 2 + 1).pow(frame.lines as u32);
        for &(_, weight) in materials.iter().take(3) {
            let sides = weight
                .parts()
                .filter(|&part| game.may_join([part, weight - part]))
                .map(|part| [census.count(&near, part), census.count(&far, weight - part)]);
            let sides = Vec::from_iter(sides.filter(|sides| !sides.contains(&0)));
            families = families.max(sides.len() as u64);
            let halves = total(sides.iter().flatten().copied()).saturating_mul(views);
            most_halves = most_halves.max(halves);
            table_bytes = table_bytes.max(total([
                halves.saturating_mul(MATERIAL_HALF_BYTES),
                sides.len() as u64 * combinations * COMBINATION_TABLE_BYTES,
            ]));
            for [rows, columns] in sides {
                if rows.max(columns) > LARGEST_CLASS {
                    self.fixed_bytes = u64::MAX;
                }
                let words = rows.saturating_mul(columns.div_ceil(64)).max(if frame.lines > 1 {
                    columns.saturating_mul(rows.div_ceil(64))
                } else {
                    0
                });
                // About half of the pairs of halves are two full ones, which make no board.
                self.family_bytes =
                    self.family_bytes.max(words.saturating_mul(if frame.lines > 1 { 4 } else { 8 }));
                self.table_bytes =
                    self.table_bytes.max(rows.saturating_add(columns).saturating_mul(HALF_BYTES));
            }
        }
        // The material of a line is one family.
        if frame.lines > 1 {
            let table_bytes = table_bytes / if game.is_coarse() { COARSE_TABLE_DIVISOR } else { 1 };
            self.material_table_bytes = total([self.material_table_bytes, table_bytes]);
            self.material_halves = total([self.material_halves, most_halves]);
            let words = materials.first().map_or(0, |&(_, weight)| open_halves(census, frame, weight));
            let word_bytes = SLICE_BYTES_A_WORD * most_probes(game) as u64;
            self.slice_bytes = total([self.slice_bytes, words.saturating_mul(word_bytes)]);
        }
        // The smaller materials have fewer families, and most pairs of patterns cannot have a family's weights.
        let families = families * materials.len() as u64 / 2;
        let blocks = families.saturating_mul(near.iter().sum::<u64>() * far.iter().sum::<u64>() / 16);
        self.combinations += families * combinations;
        self.fixed_bytes =
            total([self.fixed_bytes, families * FAMILY_INDEX_BYTES, blocks.saturating_mul(HASH_BYTES)]);
    }
}

fn spawn_values(game: &Game) -> u64 {
    game.rules.spawn.tiles().len().min(3) as u64
}

/// About how many open halves the combinations of a material have. A line is in one set for each room that it fits.
fn open_halves(census: &Census, frame: &Frame, weight: Weight) -> u64 {
    let [wall_width, open_width] = frame.side_widths();
    let wall = packed_patterns(frame.lines, wall_width);
    let open = weighed_patterns(frame.lines, &Vec::from_iter((1..=open_width as u64 + 1).rev()));
    // In each view a half comes once as it is, and once for each empty cell on the near side: half of them.
    let views = 1 + frame.lines as u64 % 2;
    let gaps = (0..open.len() as u64).rev();
    let open = Vec::from_iter(open.iter().zip(gaps).map(|(count, gaps)| count * views * (2 + gaps) / 2));
    let parts = weight.parts().filter(|&part| census.count(&wall, weight - part) > 0);
    total(parts.map(|part| census.count(&open, part)))
}
