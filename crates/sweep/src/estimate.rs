//! What a pass will cost, from counts alone.

use rustc_hash::FxHashSet;

use super::bits::Matrix;
use super::census::{Census, Weight};
use super::game::Game;
use super::half::Group;
use super::rank::largest_quadrant;
use runtime::control::base_bytes;

/// All the move tables of 4x4 with a threshold of 64 fit in this, and are then built only once.
const MOST_TABLE_BYTES: u64 = 768 << 20;
const MOST_BATCH_WORDS: u64 = 8 << 20;
const SEQUENCE_BYTES: u64 = 64;
/// Move tables and tiles for one member of a class, while a thread works on it.
const MEMBER_BYTES: u64 = 128;
/// Members are numbered in 32 bits.
const LARGEST_CLASS: u64 = 1 << 30;
/// Building a member's move table takes as long as deciding this many boards.
const BOARDS_A_MEMBER: u64 = 100;
/// A coarse pass is planned this many thresholds below the target. It usually ends well before.
pub const PLANNED_ROUNDS: u64 = 4;

pub struct Estimate {
    /// Afterstates to decide, a board and its flip once, if no layer ends the pass early.
    pub boards: u64,
    /// The pass can go on below this sum, where nothing is counted.
    pub unplanned_below: Option<u64>,
    /// For comparing passes: the time, in boards.
    pub work: u64,
    /// Roughly: the blocks of all layers, and the entries of all move tables.
    pub blocks: u64,
    pub members: u64,
    /// What the layers in memory take, and what two checkpoints of them do.
    pub window_bytes: u64,
    /// Bytes outside the layers and the cache of move tables.
    pub fixed_bytes: u64,
    /// The peak if no block is uniform, without that cache.
    pub bytes: u64,
    /// What all the layers take.
    layer_bytes: u64,
}

impl Estimate {
    /// A pass that is far beyond `memory` is sized more roughly.
    pub fn new(game: &Game, memory: u64) -> Self {
        let census = Census::new(game);
        let counter = Counter::new(game, &census);
        let rounds_down = |rounds: u64| match game.has_large_tiles() && game.holds_start() {
            true => {
                game.rules.target.value().min(game.ceiling).saturating_sub(rounds * game.threshold.value())
            }
            false => 0,
        };
        let sums = game.sums_below(u64::MAX).take_while(|&sum| sum >= rounds_down(PLANNED_ROUNDS));
        let layers: Vec<(u64, u64)> = sums.map(|sum| (sum, counter.boards(sum))).collect();
        let boards = total(layers.iter().map(|&(_, boards)| boards));

        // Further down a coarse pass holds only a few safe boards, or it is failing and meets the memory check.
        let dense = &layers[..layers.partition_point(|&(sum, _)| sum >= rounds_down(1))];
        let (mut oldest, mut held, mut peak) = (0, 0u128, 0);
        for &(sum, boards) in dense {
            held += u128::from(boards);
            while dense[oldest].0 > game.last_needed(sum) {
                held -= u128::from(dense[oldest].1);
                oldest += 1;
            }
            peak = peak.max(held);
        }
        let widest = dense.iter().max_by_key(|&&(_, boards)| boards).copied().unwrap_or((0, 0));
        let sizes = Sizes::of_layer(game, &census, widest, memory);
        let stored = |boards: u128| (boards as f64 * sizes.stored as f64 / widest.1.max(1) as f64) as u64;

        let quadrant = largest_quadrant(game);
        let sequences = total((0..=quadrant).map(|tiles| census.count_all(tiles, game.has_large_tiles())));
        let threads = rayon::current_num_threads() as u64;
        let fixed_bytes = match sizes.largest_class {
            class if class > LARGEST_CLASS => u64::MAX,
            class => total([
                base_bytes(threads),
                sequences.saturating_mul(SEQUENCE_BYTES),
                class * MEMBER_BYTES * threads,
            ]),
        };
        let members = counter.members.min(boards.saturating_mul(game.rules.shape.cells() as u64));
        Self {
            boards,
            unplanned_below: Some(rounds_down(PLANNED_ROUNDS))
                .filter(|&sum| game.sums_below(sum).next().is_some()),
            work: total([boards, members.saturating_mul(BOARDS_A_MEMBER)]),
            fixed_bytes,
            bytes: total([fixed_bytes, stored(peak), sizes.scratch]),
            layer_bytes: stored(boards.into()),
            window_bytes: stored(peak),
            members,
            blocks: (sizes.blocks as f64 * boards as f64 / widest.1.max(1) as f64) as u64,
        }
    }

    pub fn keeping_layers(self, keeps_layers: bool) -> Self {
        let window_bytes = if keeps_layers { self.layer_bytes } else { self.window_bytes };
        Self {
            bytes: self.bytes.saturating_add(window_bytes.saturating_sub(self.window_bytes)),
            window_bytes,
            ..self
        }
    }

    /// The scratch space for groups that are solved side by side.
    pub fn batch_words(&self, memory: u64) -> usize {
        (memory.saturating_sub(self.bytes) / 64).min(MOST_BATCH_WORDS) as usize
    }

    /// The most that the cache of move tables may take.
    pub fn table_quota(&self, memory: u64) -> u64 {
        (memory.saturating_sub(self.bytes) / 3).min(MOST_TABLE_BYTES)
    }
}

struct Counter<'a> {
    game: &'a Game,
    census: &'a Census,
    /// Listed shapes by number of tiles.
    shapes: Vec<u64>,
    /// Entries of all move tables, roughly: each half, with and without each spawn.
    members: u64,
}

impl<'a> Counter<'a> {
    fn new(game: &'a Game, census: &'a Census) -> Self {
        let (mut shapes, mut halves) = (vec![0; game.rules.shape.cells()], FxHashSet::default());
        for (near, far) in game.frames.iter().flat_map(|frame| frame.shapes()) {
            shapes[near.tiles() + far.tiles()] += 1;
            halves.extend([near, far]);
        }
        let counts: Vec<u64> =
            (0..shapes.len()).map(|tiles| census.count_all(tiles, game.has_large_tiles())).collect();
        let members = total(
            halves.iter().map(|half| counts[half.tiles()].saturating_mul(1 + 2 * half.gaps().count() as u64)),
        );
        Self { game, census, shapes, members }
    }

    fn boards(&self, sum: u64) -> u64 {
        let of_weight = |weight: Weight| {
            total(
                self.shapes
                    .iter()
                    .enumerate()
                    .map(|(tiles, &shapes)| self.census.count(tiles, weight).saturating_mul(shapes)),
            )
        };
        total(self.game.totals(sum).iter().map(|each| of_weight(each.weight)))
    }
}

#[derive(Default)]
struct Sizes {
    stored: u64,
    scratch: u64,
    largest_class: u64,
    blocks: u64,
}

impl Sizes {
    /// Past this many boards a layer fits nowhere, and its padding is not worth counting.
    const HUGE_LAYER: u64 = 1 << 44;
    const BLOCK_BYTES: u64 = 300;

    fn of_layer(game: &Game, census: &Census, (sum, boards): (u64, u64), memory: u64) -> Self {
        if boards > Self::HUGE_LAYER || boards / 64 > memory.max(1 << 30) {
            return Self { stored: boards / 4, ..Self::default() };
        }
        let mut sizes = Self::default();
        for group in Group::all(game, census, sum) {
            let (mut stored, mut padded) = (0, 0);
            for share in group.shares(census) {
                let (rows, columns) = (share.first_count as usize, share.second_count as usize);
                let transposed =
                    if group.near == group.far { 0 } else { Matrix::tight(columns, rows).words() };
                stored += Self::BLOCK_BYTES + 8 * (Matrix::tight(rows, columns).words() + transposed) as u64;
                let unflipped = if group.near.lines == group.far.lines {
                    Matrix::padded(rows, columns).words()
                } else {
                    0
                };
                padded += 8 * Matrix::padded(columns, rows).words().max(unflipped) as u64;
                sizes.blocks += 1;
                sizes.largest_class = sizes.largest_class.max(share.first_count).max(share.second_count);
            }
            sizes.stored += stored;
            sizes.scratch = sizes.scratch.max(3 * padded);
        }
        sizes
    }
}

fn total(counts: impl IntoIterator<Item = u64>) -> u64 {
    counts.into_iter().fold(0, u64::saturating_add)
}
