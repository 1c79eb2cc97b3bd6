//! Lists the positions that play reaches within a run's table, one for each set of mirror images.
//!
//! Every spawn raises the tile sum, so positions are taken in *layers* of one sum, from the least up. Only the
//! layers within one spawn of the one in hand are in memory, as one number a position.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rayon::prelude::*;
use rules::board::Word;
use rules::{Grid, Player, Rules, Shape, Tile};
use runtime::control::{Control, Work, base_bytes};
use runtime::error::Result;

use crate::advisor::{Advisor, Status};
use crate::games::values::Values;

/// The least and the most positions that one thread looks up together. A batch reads most blocks of its layer,
/// so it is as large as an eighth of the memory allows.
const BATCH: (u64, u64) = (1 << 10, 1 << 16);
/// The memory for one of those, with its values, its afterstates and the states that follow them.
const BYTES_IN_HAND: u64 = 800;
/// No table has a tile of 2^31.
const LARGE_DIGIT: u8 = 31;

/// Calls `visit` for each position that has not won, unless the run knows nothing of it.
pub fn for_each(
    advisor: &Advisor,
    control: &Control,
    visit: &mut dyn FnMut(&Grid, &[f64; 4]) -> Result<()>,
) -> Work<()> {
    // Which keys the run's player may press shows in which moves have values.
    let (numbering, rules) = (Numbering::new(&advisor.rules), advisor.rules.with_player(Player::Best));
    let threads = rayon::current_num_threads();
    let batch = (control.memory / 8 / BYTES_IN_HAND / threads as u64).clamp(BATCH.0, BATCH.1) as usize;
    let held = base_bytes(threads as u64) + (threads * batch) as u64 * BYTES_IN_HAND;
    let mut waiting = Waiting { layers: BTreeMap::new(), control, held };
    let starts = rules.for_each_start(|start| match waiting.add(start.sum(), &[numbering.least(&start)]) {
        Ok(()) => ControlFlow::Continue(()),
        Err(stop) => ControlFlow::Break(stop),
    });
    starts.break_value().map_or(Ok(()), Err)?;
    for seed in rules.seeds() {
        rules
            .spawns(&seed, seed.sum())
            .try_for_each(|state| waiting.add(state.sum(), &[numbering.least(&state)]))?;
    }

    control.progress.begin("exporting".into(), 0, None);
    while let Some((sum, mut layer)) = waiting.layers.pop_first() {
        control.progress.describe(format!("sum {sum}"));
        tidy(&mut layer);
        layer.shrink_to_fit();
        waiting.held = held + size_of_val(&layer[..]) as u64;
        for round in layer.chunks(threads * batch) {
            control.check_stop()?;
            let batches = round
                .par_chunks(round.len().div_ceil(threads))
                .map(|numbers| Batch::new(advisor, &rules, &numbering, numbers));
            for batch in batches.collect::<Result<Vec<_>>>()? {
                batch.rows.iter().try_for_each(|(board, values)| visit(board, values))?;
                batch.next.iter().try_for_each(|(tile, numbers)| waiting.add(sum + tile.value(), numbers))?;
                control.progress.advance(batch.rows.len() as u64);
            }
        }
    }
    Ok(())
}

/// Some positions of one layer.
struct Batch {
    rows: Vec<(Grid, [f64; 4])>,
    /// For each tile that can spawn, the positions that follow with it.
    next: Vec<(Tile, Vec<u128>)>,
}

impl Batch {
    fn new(advisor: &Advisor, rules: &Rules, numbering: &Numbering, numbers: &[u128]) -> Result<Self> {
        let states = Vec::from_iter(numbers.iter().map(|&number| numbering.board(number)));
        let (mut rows, mut afterstates) = (Vec::with_capacity(states.len()), Vec::new());
        for (state, values) in states.iter().zip(Values::of_all(advisor, &states)?) {
            let has_value = values.moves.iter().any(|value| !value.is_nan());
            if values.status != Status::Won && (has_value || values.status != Status::NotCovered) {
                rows.push((*state, values.moves));
                let replies = rules.replies(state, 0).into_iter();
                let open = replies
                    .filter(|(towards, after, _)| values.get(*towards).is_some() && !rules.is_won(after));
                afterstates.extend(open.map(|(_, after, _)| numbering.least(&after)));
            }
        }
        tidy(&mut afterstates);
        let with_tile = |&tile: &Tile| (tile, numbering.after_spawns(rules, &afterstates, tile));
        Ok(Self { rows, next: rules.spawn.tiles_at(states[0].sum()).iter().map(with_tile).collect() })
    }
}

/// The layers that are still to come. A position may be in its layer several times.
struct Waiting<'a> {
    layers: BTreeMap<u64, Vec<u128>>,
    control: &'a Control,
    /// The memory that everything else takes.
    held: u64,
}

impl Waiting<'_> {
    /// A full list first drops its repeats, and grows only if that frees too little.
    fn add(&mut self, sum: u64, numbers: &[u128]) -> Work<()> {
        let places: usize = self.layers.values().map(Vec::capacity).sum();
        let layer = self.layers.entry(sum).or_default();
        if layer.len() + numbers.len() > layer.capacity() {
            tidy(layer);
            let wanted = layer.len() * 3 / 2 + numbers.len();
            if wanted > layer.capacity() {
                // While a list grows, both its old and its new places are held.
                self.control.check_memory(self.held + ((places + wanted) * size_of::<u128>()) as u64)?;
                layer.reserve_exact(wanted - layer.len());
            }
        }
        layer.extend(numbers);
        Ok(())
    }
}

fn tidy(numbers: &mut Vec<u128>) {
    numbers.par_sort_unstable();
    numbers.dedup();
}

/// Packs a board into a [`Word`], together with its mirror images.
struct Numbering {
    shape: Shape,
    /// For each cell and each symmetry of the rules, the cell that it goes to.
    places: Vec<Vec<usize>>,
}

impl Numbering {
    fn new(rules: &Rules) -> Self {
        let (shape, symmetries) = (rules.shape, rules.symmetries());
        let places_of = |cell| symmetries.iter().map(|each| each.cell(shape, cell)).collect();
        Self { shape, places: (0..shape.cells()).map(places_of).collect() }
    }

    /// The numbers of the board's images. Places beyond the number of symmetries hold `u128::MAX`.
    fn images(&self, board: &Grid) -> [u128; 8] {
        let empty = std::array::from_fn(|at| if at < self.places[0].len() { 0 } else { u128::MAX });
        let tiles = (0..self.shape.cells()).filter_map(|cell| Some((cell, board.get(cell)?)));
        tiles.fold(empty, |images, (cell, tile)| self.with(images, cell, tile))
    }

    fn with(&self, mut images: [u128; 8], cell: usize, tile: Tile) -> [u128; 8] {
        let digit = tile.exponent().min(LARGE_DIGIT);
        images
            .iter_mut()
            .zip(&self.places[cell])
            .for_each(|(image, &place)| *image = image.with(place, digit));
        images
    }

    /// The number that the board shares with all its images.
    fn least(&self, board: &Grid) -> u128 {
        least_of(self.images(board))
    }

    fn board(&self, number: u128) -> Grid {
        Grid::from_fn(self.shape, |cell| match number.get(cell) {
            0 => None,
            LARGE_DIGIT => Some(Tile::LARGE),
            exponent => Some(Tile::from_exponent(exponent)),
        })
    }

    /// The states that this tile makes of these afterstates.
    fn after_spawns(&self, rules: &Rules, afterstates: &[u128], tile: Tile) -> Vec<u128> {
        let (cells, mut states) = (0..self.shape.cells(), Vec::new());
        let cells = Vec::from_iter(cells.filter(|&cell| rules.may_spawn_in(cell)));
        for after in afterstates.iter().map(|&number| self.board(number)) {
            let (images, free) =
                (self.images(&after), cells.iter().filter(|&&cell| after.get(cell).is_none()));
            states.extend(free.map(|&cell| least_of(self.with(images, cell, tile))));
        }
        states
    }
}

fn least_of(images: [u128; 8]) -> u128 {
    images.into_iter().fold(u128::MAX, u128::min)
}
