//! Runs a pass from the top layer down, a batch of materials at a time.

mod batch;
mod files;
mod look_up;
mod rebudget;
pub mod released;
mod shares;
mod snapshot;

pub use snapshot::Snapshot;

use std::collections::BTreeMap;
use std::path::Path;

use runtime::Vectors;
use runtime::control::{Control, Work};
use store::{BlockStore, Folder, Part};

use crate::audit::{Audit, Rechecked};
use crate::cost::{Budget, Estimate};
use crate::game::{Finding, Game, Material};
use crate::layers::{Decided, Layer, LayerRecord, Resident};
use crate::ranks::{Request, Team};
use files::Files;
use rebudget::Rebudget;
use shares::Shares;

pub struct Sweep {
    pub(crate) team: Team,
    shares: Shares,
    files: Files,
    /// The layer below the last finished one, once it is begun.
    pub(crate) in_hand: Option<Layer>,
    /// The files that hold the indexes of finished layers, by sum.
    saved_indexes: BTreeMap<u64, Part>,
    records: Vec<LayerRecord>,
    /// Afterstates decided, a board and its flip once.
    pub decided: u64,
    keeps_layers: bool,
    rebudget: Option<Rebudget>,
    /// Once the pass has ended, all the layers that it has kept, if they fit in memory.
    resident: Resident,
}

impl Sweep {
    /// Starts a pass in a folder, or goes on from a snapshot of the same pass.
    pub fn start(
        game: Game,
        estimate: &Estimate,
        folder: &Folder,
        snapshot: Option<&Snapshot>,
        control: &Control,
    ) -> Work<Self> {
        let mut sweep = Self::within_limits(game, estimate, folder.path(), control)?;
        if let Some(snapshot) = snapshot {
            sweep.restore(folder, snapshot, control)?;
        }
        sweep.files.announce(&sweep.team, control)?;
        Ok(sweep)
    }

    /// Has the second solver decide so many blocks again, in the lowest layer of a snapshot that it can. It changes
    /// nothing on disk. `None` if the snapshot holds no layer together with those that it was decided from.
    pub fn recheck(
        game: Game,
        folder: &Folder,
        snapshot: &Snapshot,
        (blocks, seed): (usize, u64),
        control: &Control,
    ) -> Work<Option<Rechecked>> {
        /// About a minute of the second solver's time.
        const MOST_BOARDS: u64 = 20_000_000;
        if snapshot.is_of_a_release() {
            return Ok(None);
        }
        let estimate = Estimate::new(&game, false);
        let mut sweep = Self::within_limits(game, &estimate, folder.path(), control)?;
        sweep.restore(folder, snapshot, control)?;
        let (game, window) = (sweep.game(), &sweep.team.own.window);
        let finished = window.layers();
        let sums = Vec::from_iter(finished.iter().map(|layer| layer.sum));
        let is_checkable = |layer: &&Layer| {
            let mut above = game.spawns_at(layer.sum).map(|tile| layer.sum + tile.value());
            layer.matrices().next().is_some() && above.all(|sum| sum >= game.ceiling || sums.contains(&sum))
        };
        let layer = sweep.in_hand.iter().chain(finished.iter().map(|layer| &**layer)).find(is_checkable);
        let most_boards = MOST_BOARDS.saturating_mul(blocks.div_ceil(100) as u64);
        layer
            .map(|layer| Audit::begin(&sweep.team, layer, control)?.recheck(blocks, most_boards, seed))
            .transpose()
    }

    fn within_limits(game: Game, estimate: &Estimate, folder: &Path, control: &Control) -> Work<Self> {
        let (threads, ranks) = (rayon::current_num_threads() as u64, control.ranks());
        control.check_memory(estimate.least_memory(threads, ranks))?;
        let budget = estimate.budget(control.memory, threads, ranks);
        let sweep = Self::new(game, folder, (budget, Vectors::detect()), estimate.keeps_layers(), control)?;
        Ok(Self { rebudget: Rebudget::new(estimate, control), ..sweep })
    }

    pub(crate) fn new(
        game: Game,
        folder: &Path,
        (budget, vectors): (Budget, Vectors),
        keeps_layers: bool,
        control: &Control,
    ) -> Work<Self> {
        Ok(Self {
            shares: Shares::even(control.ranks() as usize),
            team: Team::begin(game, folder, budget, vectors, control)?,
            files: Files::default(),
            in_hand: None,
            saved_indexes: BTreeMap::new(),
            records: Vec::new(),
            decided: 0,
            keeps_layers,
            rebudget: None,
            resident: Resident::default(),
        })
    }

    pub fn game(&self) -> &Game {
        &self.team.own.tables.game
    }

    pub fn records(&self) -> &[LayerRecord] {
        &self.records
    }

    /// Works until the pass ends or must pause.
    pub fn advance(&mut self, control: &Control) -> Work<Finding> {
        self.advance_watched(control, |_| ())
    }

    /// `advance`, with a call to `watch` after each batch.
    pub fn advance_watched(&mut self, control: &Control, watch: impl Fn(&Self)) -> Work<Finding> {
        loop {
            if let Some(finding) = self.step(control)? {
                return Ok(finding);
            }
            watch(self);
            control.check_pause()?;
        }
    }

    /// Once the pass has ended, frees all but the layers that are kept, and gives the memory that they may take.
    pub fn shrink(&mut self, control: &Control) -> Work<u64> {
        self.team.tell(Request::End, control)?;
        let window = &self.team.own.window;
        if self.keeps_layers {
            let layers = window.layers();
            let resident = window.resident(layers.iter().map(|layer| &**layer));
            // Otherwise the cache must be free to drop what it holds.
            if resident.len() == layers.iter().map(|layer| layer.matrices().count()).sum::<usize>() {
                self.resident = resident;
            }
        } else {
            self.files.drop_above(0);
            self.files.announce(&self.team, control)?;
        }
        self.team.flush(control)?;
        Ok(window.store.cached_bytes())
    }

    /// Deletes the layers on every rank. No checkpoint may list them any more.
    pub fn delete_layers(self, control: &Control) -> Work<()> {
        Files::default().announce(&self.team, control)?;
        self.team.flush(control)
    }

    /// Deletes the layers on this rank's disk, which a killed process may have left. No checkpoint may list them.
    pub fn delete_layers_in(folder: &Folder) {
        BlockStore::files_in(folder.path())
            .into_iter()
            .for_each(|file| folder.delete(&BlockStore::file_name(file)));
    }

    /// Decides one batch, or finishes a layer or the pass.
    pub(crate) fn step(&mut self, control: &Control) -> Work<Option<Finding>> {
        let (game, last) = (self.game(), self.records.last());
        if let Some(last) = last.filter(|last| game.is_dead_end(last.sum, last.safe)) {
            return Ok(Some(Finding::EmptyLayer(last.sum)));
        }
        let Some(sum) = self.next_sum() else {
            return self.judge_start(control).map(Some);
        };
        let above = last.map_or(String::new(), |last| format!(", {} safe at {}", last.safe, last.sum));
        control.progress.describe(format!("sum {sum}{above}"));
        let own = &self.team.own;
        if let Some(rebudget) = &mut self.rebudget
            && let Some(budget) = rebudget.for_layer(&own.tables.game, &own.census, sum, control.ranks())
        {
            self.team.tell(Request::Budget(budget), control)?;
        }
        let mut layer = self.in_hand.take().unwrap_or_else(|| Layer::new(sum));
        let stepped = self
            .decide_batch(&mut layer, control)
            .and_then(|is_whole| is_whole.then(|| self.audit(&layer, control)).transpose());
        match stepped {
            Ok(Some(audited)) => {
                self.records.push(LayerRecord { digest: layer.take_digest(), ..audited });
                self.team.tell(Request::AddLayer(layer), control)?;
            }
            unfinished => {
                self.in_hand = Some(layer);
                unfinished?;
            }
        }
        Ok(None)
    }

    fn next_sum(&self) -> Option<u64> {
        self.game().sums_below(self.records.last().map_or(u64::MAX, |last| last.sum)).next()
    }

    /// Says whether the layer is now whole.
    fn decide_batch(&mut self, layer: &mut Layer, control: &Control) -> Work<bool> {
        let own = self.team.own.clone();
        let boards = |material: &Material| own.census.listed_boards(material.weight);
        let mut waiting = self.game().materials(layer.sum);
        waiting.retain(|material| boards(material) > 0 && !layer.materials.contains_key(&material.weight));
        let (mut batch, mut batch_boards, mut hopeless) = (Vec::new(), 0, 0);
        let mut waiting = waiting.into_iter().peekable();
        let fits = |material: &Material, held: u64| {
            held == 0 || held + boards(material) <= own.budget().batch_boards
        };
        while let Some(material) = waiting.next_if(|material| fits(material, batch_boards)) {
            if self.is_hopeless(layer.sum, material)? {
                layer.materials.insert(material.weight, Decided::Hopeless);
                hopeless += boards(&material);
            } else {
                batch.push(material);
                batch_boards += boards(&material);
            }
        }
        self.decided += hopeless;
        control.progress.skip(hopeless);
        if !batch.is_empty() {
            self.decide(layer, &batch, control)?;
            self.decided += batch_boards;
            control.progress.advance(batch_boards);
        }
        // Until now the layer before this one could be checked against those above it.
        if !self.keeps_layers {
            let last_needed = self.game().last_needed(layer.sum);
            self.team.tell(Request::DropLayersAbove(last_needed), control)?;
            self.saved_indexes.retain(|&sum, _| sum <= last_needed);
            self.files.drop_above(last_needed);
        }
        self.files.announce(&self.team, control)?;
        Ok(waiting.peek().is_none())
    }

    /// Whether some spawn leads only to materials that have no safe board.
    fn is_hopeless(&self, sum: u64, material: Material) -> Work<bool> {
        let game = self.game();
        // Below the target and the horizon, no move wins or escapes.
        for tile in game
            .spawns_at(sum)
            .filter(|tile| sum + tile.value() < game.ceiling.min(game.rules.target.value()))
        {
            let above = self.team.own.window.layer(sum + tile.value())?;
            let mut reached =
                above.materials.iter().filter(|&(&weight, _)| game.may_lead((sum, material), tile, weight));
            if reached.all(|(_, decided)| decided.safe() == 0) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The layer's record, but for its digest.
    fn audit(&self, layer: &Layer, control: &Control) -> Work<LayerRecord> {
        let mut record = layer.record(&self.team.own.census);
        Audit::begin(&self.team, layer, control)?.run(&mut record)?;
        Ok(record)
    }
}
