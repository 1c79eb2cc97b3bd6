//! Runs a pass from the top layer down, a batch of groups at a time, and saves and restores it.

use std::io;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::Tables;
use super::arrows::MoveTables;
use super::audit::audit;
use super::backward::{Candidates, SCANS_A_SAFE_BOARD};
use super::batch::Workbench;
use super::cpu::Cpu;
use super::estimate::Estimate;
use super::game::{Finding, Game};
use super::half::Group;
use super::kernel::Kernel;
use super::layer::{Layer, LayerRecord, Window};
use super::plain::Plain;
use super::rank::Ranks;
use super::share;
use super::solved::SolvedGroup;

use rules::coarse::Image;
use rules::{Grid, Move};
use runtime::control::{Control, Step};
use runtime::error::Result;
use runtime::exchange::agree;
use store::{Folder, Part};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SweepSnapshot {
    pub records: Vec<LayerRecord>,
    pub decided: u64,
    /// The window and the layer in hand, by sum, each with its files and their numbers of groups.
    layers: Vec<(u64, Vec<(u64, Part)>)>,
}

impl SweepSnapshot {
    pub fn has_every_layer(&self) -> bool {
        self.records.first().is_none_or(|top| self.layers.iter().any(|&(sum, _)| sum == top.sum))
    }

    pub fn parts(&self) -> Vec<Part> {
        self.layers.iter().flat_map(|(_, saved)| saved).map(|(_, part)| part.clone()).collect()
    }
}

pub struct Sweep {
    pub(super) tables: Tables,
    pub(super) window: Window,
    in_hand: Option<Layer>,
    records: Vec<LayerRecord>,
    /// Afterstates decided, a board and its flip once.
    pub decided: u64,
    /// No layer is dropped, so that a certificate can be read from them.
    pub keeps_layers: bool,
    workbench: Workbench,
    /// Memory that is set aside for everything but the layers and the scratch space.
    reserved: u64,

    /// Backward generation is used when it saves this many scans for each safe board.
    pub(super) scans_a_safe_board: u64,
}

impl Sweep {
    /// `memory` should be at least `estimate.bytes`.
    pub fn new(game: Game, estimate: &Estimate, memory: u64) -> Self {
        let quota = estimate.table_quota(memory);
        Self {
            tables: Tables {
                ranks: Ranks::new(&game),
                moves: MoveTables::new(&game, quota),
                cpu: Cpu::detect(),
                game,
            },
            window: Window::default(),
            in_hand: None,
            records: Vec::new(),
            decided: 0,
            keeps_layers: false,
            workbench: Workbench::new(estimate.batch_words(memory)),
            reserved: estimate.fixed_bytes + quota + quota / 4,

            scans_a_safe_board: SCANS_A_SAFE_BOARD,
        }
    }

    pub fn game(&self) -> &Game {
        &self.tables.game
    }

    pub fn records(&self) -> &[LayerRecord] {
        &self.records
    }

    /// Frees all but the layers that are kept, once the pass has ended, and gives what they take.
    pub fn shrink(&mut self) -> u64 {
        self.workbench = Workbench::new(0);
        self.tables.moves = MoveTables::new(&self.tables.game, 0);
        self.window.layers.retain(|_, _| self.keeps_layers);
        self.window.bytes()
    }

    /// For an exact pass that has ended and kept its layers, and an afterstate that has not won.
    pub fn is_safe(&self, afterstate: &Grid) -> bool {
        let (game, sum) = (self.game(), afterstate.sum());
        // The pass ended early at a layer with no safe board, to which the adversary can steer.
        if sum < game.ceiling && self.records.last().is_some_and(|last| sum < last.sum) {
            return false;
        }
        let is_wall = |&wall: &Move| game.rules.shape.lines(wall).1 > 1 && afterstate.is_packed(wall);
        let wall = Move::ALL.into_iter().find(is_wall).expect("an afterstate is packed against a wall");
        Plain { tables: &self.tables, window: &self.window }
            .look_up(&Image::of(afterstate, game.threshold), wall)
    }

    /// The highest layer that is held once the layer `sum` is reached.
    fn last_kept(&self, sum: u64) -> u64 {
        if self.keeps_layers { u64::MAX } else { self.game().last_needed(sum) }
    }

    /// Works until the pass ends or must pause.
    pub fn advance(&mut self, control: &Control) -> Result<Step<Finding>> {
        loop {
            if let Some(finding) = self.step(control)?.transpose() {
                return Ok(finding);
            }
            if let Err(pause) = agree(control.team(), control.check_pause()) {
                return Ok(Err(pause));
            }
        }
    }

    /// Finishes one layer, or the pass.
    pub(super) fn step(&mut self, control: &Control) -> Result<Step<Option<Finding>>> {
        let game = &self.tables.game;
        let last = self.records.last();
        if let Some(last) =
            last.filter(|last| last.safe == 0 && last.sum < game.rules.target.value() && game.holds_start())
        {
            return Ok(Ok(Some(Finding::EmptyLayer(last.sum))));
        }
        let Some(sum) = game.sums_below(last.map_or(u64::MAX, |last| last.sum)).next() else {
            return Ok(agree(control.team(), self.judge_start(control)).map(Some));
        };
        let last_kept = self.last_kept(sum);
        self.window.layers.retain(|&held, _| held <= last_kept);
        let above = last.map_or(String::new(), |last| format!(", {} safe at {}", last.safe, last.sum));
        control.progress.describe(format!("sum {sum}{above}"));
        let mut layer = self.in_hand.take().unwrap_or_else(|| self.empty_layer(sum));
        if let Err(pause) = self.fill(&mut layer, control) {
            self.in_hand = Some(layer);
            return Ok(Err(pause));
        }
        let audited = audit(&Plain { tables: &self.tables, window: &self.window }, &layer)?;
        self.records.push(layer.record(audited));
        self.window.layers.insert(sum, layer);
        Ok(Ok(None))
    }

    fn empty_layer(&self, sum: u64) -> Layer {
        Layer::new(sum, Group::all(&self.tables.game, &self.tables.ranks.census, sum))
    }

    fn fill(&mut self, layer: &mut Layer, control: &Control) -> Step<()> {
        let (tables, window, sum) = (&self.tables, &self.window, layer.sum);
        let scan = Kernel { tables, window, control, sum, candidates: None };
        let to_scan: u64 =
            layer.unsolved().iter().filter(|group| !scan.is_hopeless(group)).map(|group| group.boards).sum();
        let most_safe = to_scan.checked_div(self.scans_a_safe_board).unwrap_or(u64::MAX);
        let candidates =
            agree(control.team(), Candidates::generate(tables, window, control, sum, most_safe))?;
        let kernel = Kernel { candidates: candidates.as_ref(), ..scan };

        while !layer.unsolved().is_empty() {
            let (unsolved, held) = (layer.unsolved(), self.reserved + window.bytes() + layer.bytes());
            let solved = match control.team() {
                Some(team) => share::solve_round(team, (&kernel, &mut self.workbench), unsolved, held)?,
                None => self.workbench.solve(&kernel, unsolved.iter().map(|group| (group, None)), held)?,
            };
            for group in solved {
                let boards = layer.unsolved()[0].boards;
                self.decided += boards;
                control.progress.advance(boards);
                layer.push(group);
            }
            if !layer.unsolved().is_empty() {
                agree(control.team(), control.check_pause())?;
            }
        }
        Ok(())
    }

    fn judge_start(&self, control: &Control) -> Step<Finding> {
        let game = &self.tables.game;
        if !game.reaches_start() {
            return Ok(Finding::StoppedShort);
        }
        let plain = Plain { tables: &self.tables, window: &self.window };
        let flow = game.rules.for_each_start(|state| match control.check_stop() {
            Ok(()) if plain.start_is_safe(&state) => ControlFlow::Continue(()),
            stop => ControlFlow::Break(stop.map(|()| Finding::StartUnsafe)),
        });
        flow.break_value().unwrap_or(Ok(Finding::StartSafe))
    }

    /// Writes the groups that are still needed and not yet on disk.
    pub fn save(&mut self, folder: &Folder) -> Result<SweepSnapshot> {
        let game = &self.tables.game;
        let next = game.sums_below(self.records.last().map_or(u64::MAX, |last| last.sum)).next();
        let last_kept = self.last_kept(next.unwrap_or(0));
        let needed = self.window.layers.range_mut(..=last_kept).map(|(_, layer)| layer);
        let mut layers = Vec::new();
        for layer in needed.chain(&mut self.in_hand) {
            let unsaved = &layer.solved[layer.saved.iter().map(|&(groups, _)| groups as usize).sum()..];
            if !unsaved.is_empty() {
                let part = folder.write_part(|out| unsaved.iter().try_for_each(|group| group.write(out)))?;
                layer.saved.push((unsaved.len() as u64, part));
            }
            layers.push((layer.sum, layer.saved.clone()));
        }
        Ok(SweepSnapshot { records: self.records.clone(), decided: self.decided, layers })
    }

    /// Loads a snapshot of the same pass into a new sweep. After a pause the sweep must be dropped.
    pub fn restore(
        &mut self,
        folder: &Folder,
        snapshot: &SweepSnapshot,
        control: &Control,
    ) -> Result<Step<()>> {
        for (sum, saved) in &snapshot.layers {
            let mut layer = self.empty_layer(*sum);
            for (groups, part) in saved {
                // In memory each block is held with its transpose.
                let needed =
                    self.reserved + self.window.bytes() + layer.bytes() + 2 * folder.part_bytes(part);
                if let Err(pause) = control.check_stop().and(control.check_memory(needed)) {
                    return Ok(Err(pause));
                }
                folder.read_part(part, |input| {
                    (0..*groups).try_for_each(|_| {
                        let group = layer
                            .unsolved()
                            .first()
                            .ok_or_else(|| io::Error::other("it holds too many groups"))?;
                        SolvedGroup::read(input, self.tables.cpu, &self.tables.ranks.census, group)
                            .map(|solved| layer.push(solved))
                    })
                })?;
            }
            layer.saved = saved.clone();
            self.take_up(layer, snapshot);
        }
        (self.records, self.decided) = (snapshot.records.clone(), snapshot.decided);
        Ok(Ok(()))
    }

    fn take_up(&mut self, layer: Layer, snapshot: &SweepSnapshot) {
        if snapshot.records.last().is_some_and(|last| last.sum <= layer.sum) {
            self.window.layers.insert(layer.sum, layer);
        } else {
            self.in_hand = Some(layer);
        }
    }

    /// Gives every rank the layers that the first has restored from this snapshot.
    pub(super) fn synchronise(&mut self, snapshot: &SweepSnapshot, control: &Control) {
        let Some(team) = control.team() else { return };
        for (sum, saved) in &snapshot.layers {
            let restored =
                self.window.layers.remove(sum).or_else(|| self.in_hand.take_if(|layer| layer.sum == *sum));
            let own = restored.into_iter().flat_map(|layer| layer.solved).enumerate().collect();
            let (mut layer, count) =
                (self.empty_layer(*sum), saved.iter().map(|&(groups, _)| groups as usize).sum());
            let solved = share::gather(team, &self.tables.ranks.census, &layer.groups[..count], own);
            solved.into_iter().for_each(|group| layer.push(group));
            layer.saved = saved.clone();
            self.take_up(layer, snapshot);
        }
        (self.records, self.decided) = (snapshot.records.clone(), snapshot.decided);
    }
}
