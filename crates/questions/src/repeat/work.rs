//! Decides the layers that are not yet confirmed, from the top down, and compares each with the result's.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use bytemuck::{cast_slice, cast_slice_mut};
use checker::solver::{Layer, Layers, Sizes};
use runtime::control::{Control, Pause, Work, base_bytes};
use runtime::error::Error;
use store::{Folder, damaged};

use super::bits::Shelf;
use super::journal::Journal;
use super::last_layers;
use super::record::RecordedSweep;
use super::report::Difference;
use super::supply::Supply;
use crate::cost::free_disk;
use crate::verdict::Verdict;

/// Repeats the layers with these sums, up to the first that differs.
pub fn compare(
    record: &RecordedSweep,
    sums: RangeInclusive<u64>,
    journal: &mut Journal,
    control: &Control,
    note: &dyn Fn(&str),
) -> Work<Option<Difference>> {
    control.check_stop()?;
    let threads = rayon::current_num_threads() as u64;
    let sizes = &Sizes::new(&record.solver);
    let table_bytes = base_bytes(threads) + sizes.table_bytes();
    let due = due_sums(record, sizes, sums, control)?;
    let confirmed = &journal.history.confirmed;
    let mut compared =
        confirmed.values().rev().filter(|layer| layer.sum >= record.last().sum || due.contains(&layer.sum));
    if let Some(repeated) = compared.find(|&layer| *layer != record.expects(layer.sum)) {
        return Ok(Some(Difference { recorded: record.expects(repeated.sum), repeated: repeated.clone() }));
    }
    let waiting = Vec::from_iter(due.iter().rev().copied().filter(|sum| !confirmed.contains_key(sum)));
    if waiting.is_empty() {
        return Ok(None);
    }
    let boards = |sum: &u64| record.expects(*sum).boards;
    let total = due.iter().map(boards).fold(0, u64::saturating_add);
    let mut done = total - waiting.iter().map(boards).fold(0, u64::saturating_add);

    let needs = Needs::of(record, sizes, &waiting, threads, control)?;
    let fits = table_bytes.saturating_add(needs.all_in_memory) <= control.memory;
    let held_bytes = table_bytes.saturating_add(needs.beside_one_layer);
    if let Some(folder) = &journal.folder {
        control.check_memory(held_bytes.saturating_add(needs.widest))?;
        let saved = journal.history.saved.keys().map(|&sum| sizes.of(sum).bits).sum();
        let needed = needs.disk.saturating_sub(saved);
        if let Some(free) = free_disk(folder.path()).filter(|&free| free < needed) {
            return Err(Pause::Disk { needed, free }.into());
        }
    } else if !fits {
        journal.least_memory = Some(held_bytes.saturating_add(needs.widest));
        return Err(Pause::Memory(table_bytes.saturating_add(needs.all_in_memory)).into());
    }
    control.progress.begin("second solver: making its tables".into(), 0, None);
    let layers = &Layers::new(&record.solver);
    let shelf = Shelf::new((!fits).then_some(needs.widest as usize / 8));
    let mut work = Solving { record, layers, sizes, journal, control, shelf, checked: BTreeSet::new() };

    let first_of_last_layers = last_layers::first_sum(record);
    let mut has_begun = false;
    for &sum in &waiting {
        let missing = work.missing_above(sum);
        if !missing.is_empty() {
            note(&format!(
                "the sweep is making the layers above the sum {sum}, for the second solver to start from"
            ));
            work.shelf.drop_above(0);
            let supply = Supply { record, layers, sizes, control, held_bytes };
            supply.make(&missing, work.journal)?;
            work.checked.extend(&missing);
        }
        if !has_begun || !missing.is_empty() {
            control.progress.begin("second solver".into(), done, Some(total));
            has_begun = true;
        }
        if Some(sum) == first_of_last_layers {
            work.save_last_layers(sum)?;
        }
        control.progress.describe(format!("layer {} of {}, sum {sum}", due.range(sum..).count(), due.len()));
        if let Some(difference) = work.repeat(sum)? {
            return Ok(Some(difference));
        }
        done = done.saturating_add(boards(&sum));
    }
    Ok(None)
}

/// The sums to compare: those that the result has, and those that it leaves out though they may have boards.
fn due_sums(
    record: &RecordedSweep,
    sizes: &Sizes,
    sums: RangeInclusive<u64>,
    control: &Control,
) -> Work<BTreeSet<u64>> {
    let mut due =
        BTreeSet::from_iter(record.layers.iter().map(|layer| layer.sum).filter(|sum| sums.contains(sum)));
    // A verdict needs layers down to an end. If the record stops short of one, its next layer is missing.
    let is_cut =
        record.verdict != Verdict::Unknown && !record.reaches_an_end() && *sums.start() == record.last().sum;
    for sum in record.solver.game().sums().filter(|sum| sum <= sums.end()) {
        control.check_stop()?;
        if sum < *sums.start() && (!is_cut || due.first() < Some(sums.start())) {
            break;
        } else if !due.contains(&sum) && sizes.of(sum).bits > 0 {
            due.insert(sum);
        }
    }
    Ok(due)
}

/// The most bytes that any of the waiting layers needs.
#[derive(Default)]
struct Needs {
    all_in_memory: u64,
    /// The bits of one layer, and the rest of what is in memory when the others are on disk.
    widest: u64,
    beside_one_layer: u64,
    disk: u64,
}

impl Needs {
    fn of(
        record: &RecordedSweep,
        sizes: &Sizes,
        waiting: &[u64],
        threads: u64,
        control: &Control,
    ) -> Work<Self> {
        let mut needs = Self::default();
        let mut known = std::collections::BTreeMap::new();
        for &sum in waiting.iter().filter(|&&sum| record.solver.game().has_layer(sum)) {
            control.check_stop()?;
            let mut bits = 0u64;
            for held in record.solver.game().within_a_spawn(sum) {
                let size = *known.entry(held).or_insert_with(|| sizes.of(held));
                bits = bits.saturating_add(size.bits);
                needs.widest = needs.widest.max(size.bits);
                // Three layouts are in use at once, and each thread has a piece.
                let beside = (3 * size.index).saturating_add(size.largest_piece.saturating_mul(threads));
                needs.beside_one_layer = needs.beside_one_layer.max(beside);
            }
            needs.disk = needs.disk.max(bits);
        }
        needs.all_in_memory = needs.disk.saturating_add(needs.beside_one_layer);
        Ok(needs)
    }
}

struct Solving<'a, 'j> {
    record: &'a RecordedSweep,
    layers: &'a Layers<'a>,
    sizes: &'a Sizes<'a>,
    journal: &'a mut Journal<'j>,
    control: &'a Control,
    shelf: Shelf,
    /// The layers whose digests this process has found to be the recorded ones.
    checked: BTreeSet<u64>,
}

impl Solving<'_, '_> {
    /// The layers within a spawn of `sum` that have boards, and are neither in memory nor on disk. From the top down.
    fn missing_above(&self, sum: u64) -> Vec<u64> {
        let game = self.record.solver.game();
        let is_held = |above: u64| self.shelf.has(above) || self.journal.history.saved.contains_key(&above);
        let above = game.within_a_spawn(sum).rev().filter(|&above| above > sum && game.has_layer(above));
        above
            .filter(|&above| game.has_layer(sum) && !is_held(above) && self.sizes.of(above).bits > 0)
            .collect()
    }

    /// Decides a layer, and saves it if it is the recorded one.
    fn repeat(&mut self, sum: u64) -> Work<Option<Difference>> {
        let game = self.record.solver.game();
        let recorded = self.record.expects(sum);
        let mut words = Vec::new();
        let mut repeated = Layer::empty(sum);
        if game.has_layer(sum) {
            words = self.decide(sum, recorded.boards)?;
            repeated = describe(self.layers, sum, &words, self.control)?;
        }
        if repeated != recorded {
            return Ok(Some(Difference { recorded, repeated }));
        } else if !game.has_layer(sum) {
            self.journal.confirm(repeated);
            return Ok(None);
        }
        let last_needed = game.within_a_spawn(sum).last().map_or(sum, |last| last - 1).max(sum);
        if let Some(folder) = &self.journal.folder {
            let part = folder.write_part(|out| out.write_all(cast_slice(&words)))?;
            self.journal.history.saved.insert(sum, part);
            self.journal.history.saved.retain(|held, _| (sum..=last_needed).contains(held));
        }
        self.journal.confirm(repeated);
        if self.journal.folder.is_some() {
            self.journal.save()?;
        }
        self.checked.insert(sum);
        self.shelf.drop_above(last_needed);
        self.shelf.put(sum, words);
        Ok(None)
    }

    /// Gives the words of the layer. Its `boards` are counted as progress.
    fn decide(&mut self, sum: u64, boards: u64) -> Work<Vec<u64>> {
        let control = self.control;
        let layout = self.layers.layout(sum);
        let pieces = layout.pieces();
        let mut draft = self.shelf.draft(layout.words(), self.journal.folder.as_ref().map(Folder::path))?;
        draft.change(pieces, &|piece, words| {
            layout.every_board(piece, words);
            control.check_stop()
        })?;
        let tiles = self.record.solver.game().spawns_to_try(sum);
        let boards_a_word = boards as f64 / (layout.words() * tiles.len()) as f64;
        for &tile in &tiles {
            self.load(sum + tile)?;
            let strike = self.layers.strike(sum, tile, self.shelf.get(sum + tile));
            draft.change(pieces, &|piece, words| {
                strike(piece, words, &|| control.check_stop().is_err());
                control.progress.advance((boards_a_word * words.len() as f64).round() as u64);
                control.check_stop()
            })?;
        }
        Ok(draft.into_words(&mut self.shelf)?)
    }

    /// Writes out the safe boards that the layer `sum`, and so the end, follows from.
    fn save_last_layers(&mut self, sum: u64) -> Work<()> {
        if self.journal.folder.is_none() {
            return Ok(());
        }
        let mut listed = Vec::new();
        for above in last_layers::sums_above(self.record, sum) {
            self.load(above)?;
            listed.push((above, self.layers.safe_boards(above, self.shelf.get(above))));
        }
        let write = |folder: &Folder| folder.write_file(last_layers::FILE, &last_layers::encode(&listed));
        Ok(self.journal.folder.as_ref().map_or(Ok(()), write)?)
    }

    /// Brings a layer above into memory.
    fn load(&mut self, sum: u64) -> Work<()> {
        if self.shelf.has(sum) {
            return Ok(());
        }
        let mut words = self.shelf.make_room(self.sizes.of(sum).bits as usize / 8);
        if let Some(is_safe) = self.record.solver.game().verdict_above_layers(sum) {
            words.fill(if is_safe { u64::MAX } else { 0 });
        } else if !words.is_empty() {
            let folder = self.journal.folder.as_ref().expect("without a folder, layers stay in memory");
            folder
                .read_part(&self.journal.history.saved[&sum], |input| {
                    input.read_exact(cast_slice_mut(&mut words))
                })
                .map_err(|error| match error {
                    Error::Io { path, kind: std::io::ErrorKind::NotFound, .. } => {
                        damaged(&path, "it is missing")
                    }
                    other => other,
                })?;
            if self.checked.insert(sum)
                && describe(self.layers, sum, &words, self.control)? != self.record.expects(sum)
            {
                let why =
                    format!("its layer of the sum {sum} does not have the digest that the result records");
                return Err(damaged(folder.path(), &why).into());
            }
        }
        self.shelf.put(sum, words);
        Ok(())
    }
}

fn describe(layers: &Layers, sum: u64, words: &[u64], control: &Control) -> Work<Layer> {
    let layer = layers.describe(sum, words, &|| control.check_stop().is_err());
    Ok(layer.ok_or_else(|| control.check_stop().err().unwrap_or(Pause::Signal))?)
}
