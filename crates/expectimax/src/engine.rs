//! Runs both passes a layer at a time, and commits what is done.

use std::fs;

use serde::{Deserialize, Serialize};

use super::backward::Backward;
use super::beam::Beam;
use super::census::{Census, Tally};
use super::game::{Game, Goal};
use super::gather::{Gatherer, Recent};
use super::opening::Openings;
use super::spawner::{Spawner, Spawns};
use super::value::{Bounds, Objective, Probability, Score, Worth};
use rules::board::Word;
use runtime::Vectors;
use runtime::control::{Control, Pause, Stop, Work, base_bytes};
use runtime::error::Result;
use store::{Extent, Folder, Log};

pub const TABLE: &str = "layers.table";
const SCRATCH: &str = "scratch.table";
/// The least memory that the passes can work in, for each thread.
const LEAST_BUDGET: u64 = 1 << 20;

/// How far a run is. It is part of the checkpoint's format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// The length of the table. What follows is left over from a stop.
    pub bytes: u64,
    /// Ascending.
    pub layers: Vec<Layer>,
    pub is_listed: bool,
    pub openings: u64,
    /// Before any allowance for rounding.
    pub answer: Option<Worth>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layer {
    pub sum: u64,
    /// Keys stored, and those that a beam left out.
    pub boards: u64,
    pub dropped: u64,
    pub(super) shelf: Extent,
    pub values: Option<Extent>,
    pub tally: Option<Tally>,
}

impl Snapshot {
    pub fn layer(&self, sum: u64) -> Option<&Layer> {
        self.layers.binary_search_by_key(&sum, |layer| layer.sum).ok().map(|at| &self.layers[at])
    }

    pub fn rounding_bound(&self, game: &Game) -> f64 {
        game.rounding_bound(self.layers.len(), self.openings)
    }

    /// Bounds are moved apart by the most that rounding can have cost.
    pub fn widened(&self, game: &Game, worth: Worth) -> Worth {
        let (Worth::Bounds(least, most), error) = (worth, self.rounding_bound(game)) else { return worth };
        Worth::Bounds(least.widened(error, false), most.widened(error, true))
    }
}

pub struct Engine<'a, W> {
    pub(super) game: &'a Game,
    pub(super) spawner: Spawner<W>,
    pub(super) openings: Openings<W>,
    pub(super) log: Log,
    pub(super) recent: Recent<W, Spawns<W>>,
    pub(super) gatherer: Gatherer<'a>,
}

/// The snapshot, with the way to make it the run's checkpoint.
struct Journal<'a> {
    snapshot: &'a mut Snapshot,
    commit: &'a mut dyn FnMut(&Snapshot) -> Result<()>,
}

/// Goes on from the snapshot. After a pause, every finished layer is committed.
pub fn solve(
    game: &Game,
    snapshot: &mut Snapshot,
    folder: &Folder,
    control: &Control,
    commit: &mut dyn FnMut(&Snapshot) -> Result<()>,
) -> Work<()> {
    let journal = &mut Journal { snapshot, commit };
    match game.fits_nibbles() {
        true => Engine::<u64>::new(game, journal.snapshot, folder, control)?.run(journal)?,
        false => Engine::<u128>::new(game, journal.snapshot, folder, control)?.run(journal)?,
    }
    if let Goal::Count { .. } = game.goal {
        let _ = fs::remove_file(folder.path().join(TABLE));
    }
    Ok(())
}

impl<'a, W: Word> Engine<'a, W> {
    fn new(game: &'a Game, snapshot: &Snapshot, folder: &Folder, control: &'a Control) -> Work<Self> {
        let (spawner, threads) = (Spawner::new(game, Vectors::detect()), rayon::current_num_threads() as u64);
        let beam = if let Goal::Bounds { beam } = game.goal {
            Beam::<W>::bytes(beam).min(control.memory / 2)
        } else {
            0
        };
        let held = base_bytes(threads) + beam;
        control.check_memory(held + threads * LEAST_BUDGET)?;
        let openings = Openings::new(&game.rules, control, held + threads * LEAST_BUDGET)?;
        let scratch = folder.path().join(SCRATCH);
        let _ = fs::remove_file(&scratch);
        let gatherer = Gatherer {
            control,
            budget: control.memory - held - openings.bytes(),
            scratch,
            vectors: spawner.vectors(),
        };
        Ok(Self {
            game,
            spawner,
            openings,
            recent: Recent::new(),
            log: Log::reopen(&folder.path().join(TABLE), snapshot.bytes)?,
            gatherer,
        })
    }

    fn run(&self, journal: &mut Journal) -> Work<()> {
        journal.snapshot.openings = self.openings.count;
        self.gatherer.control.restart_checkpoint_timer();
        let worked = self.forward(journal).and_then(|()| match self.game.goal {
            Goal::Probability => self.backward::<Probability, 1>(journal),
            Goal::Bounds { .. } => self.backward::<Bounds, 2>(journal),
            Goal::Score => self.backward::<Score, 1>(journal),
            Goal::Count { .. } => Ok(()),
        });
        if !matches!(worked, Err(Stop::Failed(_))) {
            self.commit(journal)?;
        }
        worked
    }

    fn forward(&self, journal: &mut Journal) -> Work<()> {
        let progress = &self.gatherer.control.progress;
        progress.begin(
            "listing the boards".into(),
            journal.snapshot.layers.iter().map(|layer| layer.boards).sum(),
            None,
        );
        let mut census = matches!(self.game.goal, Goal::Count { .. }).then(|| Census::new(self));
        while let Some(sum) = self.next_sum(&journal.snapshot.layers) {
            progress.describe(format!("sum {sum}"));
            let layer = self.list(sum, &journal.snapshot.layers, census.as_mut())?;
            journal.snapshot.layers.push(layer);
            self.end_layer(journal)?;
        }
        journal.snapshot.is_listed = true;
        Ok(())
    }

    fn backward<O: Objective<N>, const N: usize>(&self, journal: &mut Journal) -> Work<()> {
        let (progress, mut backward) = (&self.gatherer.control.progress, Backward::<W, O, N>::new(self));
        let boards = |layers: &[Layer]| layers.iter().map(|layer| layer.boards).sum();
        let layers = &journal.snapshot.layers;
        let unsolved = layers.partition_point(|layer| layer.values.is_none());
        progress.begin("solving the boards".into(), boards(&layers[unsolved..]), Some(boards(layers)));
        for at in (0..unsolved).rev() {
            let layer = &journal.snapshot.layers[at];
            progress.describe(format!("sum {}", layer.sum));
            journal.snapshot.layers[at].values = Some(backward.solve(layer, journal.snapshot)?);
            self.end_layer(journal)?;
        }
        journal.snapshot.answer = Some(backward.start(journal.snapshot)?);
        Ok(())
    }

    fn end_layer(&self, journal: &mut Journal) -> Work<()> {
        journal.snapshot.bytes = self.log.length();
        match self.gatherer.control.check_pause() {
            Err(Pause::CheckpointDue) => Ok(self.commit(journal)?),
            other => Ok(other?),
        }
    }

    fn commit(&self, journal: &mut Journal) -> Result<()> {
        self.log.sync()?;
        (journal.commit)(journal.snapshot)?;
        self.gatherer.control.restart_checkpoint_timer();
        Ok(())
    }
}
