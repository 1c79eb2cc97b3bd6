//! Chooses what stays in memory when not everything can: the split that loses the least time.

use super::needs::Needs;
use super::{Estimate, total};

/// The scratch memory that a state takes, in bits, with the padding of strips and runs.
const SCRATCH_BITS_A_STATE: f64 = 1.25;
/// With more slices than this, a pass on the disk would keep less than a fifth of its speed.
const MOST_SLICES: u64 = 7;
/// A coarse pass dies out above its widest planned layer, at materials of about this part of that layer's.
const COARSE_DIVISOR: u64 = 3;

/// CPU seconds for a stored bit: in each slice after the first, and in every slice that must transpose or read the
/// layers above again.
const A_SLICE: f64 = 0.045e-9;
const TRANSPOSING: f64 = 0.14e-9;
const READING: f64 = 0.2e-9;
/// The same to write it, and for the audit to read it.
const WRITING: f64 = 0.3e-9;
/// CPU seconds for each byte of a layer's move tables, if they come from the disk. The many materials of a coarse game
/// read some of them more than once.
const A_TABLE_BYTE: f64 = 1.3e-9;
const A_COARSE_TABLE_BYTE: f64 = 3.0e-9;

/// The memory that the threads share. Layers and their transposes either stay whole, or have 0.
#[derive(Clone, Copy, Default)]
pub struct Split {
    pub scratch_bytes: u64,
    pub table_bytes: u64,
    pub layer_bytes: u64,
    pub transposed_bytes: u64,
    /// Failing that, each of their two caches may have this, for the matrices that one material leads to.
    pub neighbour_bytes: u64,
}

impl Split {
    pub fn bytes(self) -> u64 {
        let matrices =
            total([self.layer_bytes, self.transposed_bytes, self.neighbour_bytes.saturating_mul(2)]);
        total([self.scratch_bytes, self.table_bytes, matrices])
    }
}

impl Estimate {
    /// The smaller of the [`Self::bare_splits`].
    pub(super) fn least_split(&self) -> Split {
        self.bare_splits().into_iter().min_by_key(|split| split.bytes()).expect("there are two")
    }

    /// Either a whole material fits in the scratch memory, or its tables stay while it is decided in slices.
    /// With neither, each slice would read all those tables from the disk again.
    fn bare_splits(&self) -> [Split; 2] {
        let material_bytes = self.scratch_for(self.needs.largest_material);
        // Small games have more padding than the estimate allows for.
        let whole =
            Split { scratch_bytes: material_bytes.saturating_add(material_bytes / 2), ..Split::default() };
        let sliced = Split {
            scratch_bytes: material_bytes / MOST_SLICES,
            table_bytes: self.needs.material_table_bytes,
            ..Split::default()
        };
        let slice_bytes = self.likely(self.needs.slice_bytes);
        [whole, sliced].map(|split| Split { scratch_bytes: split.scratch_bytes.max(slice_bytes), ..split })
    }

    /// It takes no more of the `shared` bytes than it has a use for.
    pub(super) fn best_split(&self, shared: u64, ranks: u64) -> Split {
        let layer_bytes = self.stored_bytes(self.likely(self.held_boards)) / ranks + 1;
        // Two of the three layers that are held are read, and ranks that share a material each read all it leads to.
        let read_boards = (self.widest_boards / ranks).max(self.needs.largest_material).saturating_mul(2);
        let transposed_bytes = self.likely(read_boards) / 8 + 1;
        let material_bytes = self.scratch_for(self.needs.largest_material / ranks);
        // An eighth more, since a material that only just fails to fit is cut in two.
        let material_bytes = material_bytes.saturating_add(material_bytes / 8);
        let mut caches = vec![
            Split { layer_bytes, transposed_bytes, ..Split::default() },
            Split { layer_bytes, ..Split::default() },
            Split::default(),
        ];
        // A material of an exact game leads mostly to its like in each of two layers, less their uniform rows.
        let neighbour_bytes = self.stored_bytes(self.needs.largest_material) / 2 * 3;
        caches.extend((!self.is_coarse).then(|| Split { neighbour_bytes, ..Split::default() }));
        let mut splits = Vec::new();
        for Split { scratch_bytes, table_bytes, .. } in self.bare_splits() {
            for &caches in &caches {
                let least = Split { scratch_bytes: scratch_bytes / ranks, table_bytes, ..caches };
                let Some(spare) = shared.checked_sub(least.bytes()) else { continue };
                let lacking_tables = self.layer_table_bytes().saturating_sub(least.table_bytes);
                let lacking_scratch = material_bytes.saturating_sub(least.scratch_bytes);
                // The spare memory goes to the tables first, or to the scratch memory first.
                for tables in
                    [spare, spare.saturating_sub(lacking_scratch)].map(|room| room.min(lacking_tables))
                {
                    splits.push(Split {
                        scratch_bytes: least.scratch_bytes + lacking_scratch.min(spare - tables),
                        table_bytes: least.table_bytes + tables,
                        ..least
                    });
                }
            }
        }
        let rank = |split: &Split| (self.seconds_lost_by(*split, ranks), split.bytes());
        let best =
            splits.into_iter().min_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("times are numbers"));
        best.unwrap_or(self.least_split())
    }

    pub(super) fn seconds_lost_by(&self, split: Split, ranks: u64) -> f64 {
        let material_bytes = self.scratch_for(self.likely(self.needs.largest_material) / ranks);
        let slices = (material_bytes as f64 / split.scratch_bytes.max(1) as f64).max(1.0);
        let unless = |bytes: u64, seconds: f64| if bytes == 0 { seconds } else { 0.0 };
        // On a board with two frames, each reads the matrices of both.
        let reads =
            if split.neighbour_bytes > 0 { 1.0 } else { slices * self.readers() * self.frames as f64 };
        let a_bit = (slices - 1.0) * A_SLICE
            + reads * (unless(split.transposed_bytes, TRANSPOSING) + unless(split.layer_bytes, READING))
            + unless(split.layer_bytes, WRITING);
        let layer_table_bytes = self.layer_table_bytes() as f64;
        let missed = 1.0 - (split.table_bytes as f64 / layer_table_bytes).min(1.0);
        let wide_layers = self.boards as f64 / self.widest_boards.max(1) as f64;
        let read_bytes = missed * wide_layers * layer_table_bytes;
        self.boards as f64 / ranks as f64 * self.needs.bits_a_board * a_bit
            + read_bytes * if self.is_coarse { A_COARSE_TABLE_BYTE } else { A_TABLE_BYTE }
    }

    /// About how many materials read each matrix. Merges of large tiles lead from one to another, so the more of a
    /// layer lies outside its largest material, the more there are. A fit to the exact sweeps for 128 and 512.
    fn readers(&self) -> f64 {
        let spread = self.widest_boards as f64 / self.needs.largest_material.max(1) as f64;
        if self.is_coarse { 1.0 } else { (spread / 1.5).clamp(1.0, 3.0) }
    }

    /// Of so many planned boards, those that the pass is likely to have.
    fn likely(&self, boards: u64) -> u64 {
        if self.dies_out { boards / COARSE_DIVISOR } else { boards }
    }

    /// The move tables that a wide layer needs. The other layers need few more.
    pub(super) fn all_table_bytes(&self) -> u64 {
        /// What the cache takes for a half's move tables, over all its spawns: in an exact game, and in a coarse one.
        const BYTES_A_HALF: [u64; 2] = [16, 20];
        let bytes = self.halves.saturating_mul(BYTES_A_HALF[usize::from(self.is_coarse)]);
        let Needs { material_table_bytes, materials, .. } = self.needs;
        // The materials of a layer share most of their tables.
        bytes.min(material_table_bytes.saturating_mul(materials)).max(material_table_bytes)
    }

    /// Those of them that are worth their memory.
    fn layer_table_bytes(&self) -> u64 {
        self.all_table_bytes().clamp(1 << 22, 1 << 30).max(self.needs.material_table_bytes)
    }

    pub(super) fn scratch_for(&self, boards: u64) -> u64 {
        (boards as f64 * self.needs.states_a_board * SCRATCH_BITS_A_STATE / 8.0) as u64
    }

    pub(super) fn boards_for_scratch(&self, bytes: u64) -> u64 {
        (bytes as f64 * 8.0 / SCRATCH_BITS_A_STATE / self.needs.states_a_board.max(1.0)) as u64
    }

    fn stored_bytes(&self, boards: u64) -> u64 {
        (boards as f64 * self.needs.bits_a_board / 8.0) as u64
    }
}
