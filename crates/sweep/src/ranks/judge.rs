//! A rank's part in the audit: the stored bits of some boards, and what the second solver makes of the layers above.
//!
//! Most boards need only matrices that are in memory. For the rest a look-up may cost a read from
//! another rank's disk, so the missing bits are listed first, and then each matrix is asked once, by its holder.

use std::sync::Arc;

use checker::solver::{Place, Solver};
use rayon::prelude::*;
use runtime::control::{Control, Work};
use runtime::error::Result;
use rustc_hash::FxHashMap;
use store::BlockId;

use super::lot::Lot;
use super::messages::{Judged, WantedBits};
use crate::kernel::Tables;
use crate::layers::{Content, Layer, Resident, Window};
use crate::layout::Address;
use crate::places;

const BOARDS_A_TASK: usize = 256;
/// So many lots are listed side by side, before their boards are counted.
const LOTS_A_THREAD: usize = 8;

/// A bit of a stored matrix: its block, row and column.
type Stored = (BlockId, u32, u32);

/// Reads bits from the rank that holds them. `None` stands for this rank.
pub type LookUp<'a> = dyn Fn(Option<usize>, WantedBits) -> Work<Vec<Vec<bool>>> + Sync + 'a;

/// A bit that the index gives at once, or where to fetch it.
#[derive(Clone, Copy)]
enum Bit {
    Known(bool),
    At(Stored),
}

/// Whether a board is safe, by each of the two programs.
#[derive(Clone, Copy)]
struct Verdicts {
    by_sweep: bool,
    by_solver: bool,
}

pub struct Judge<'a> {
    pub tables: &'a Tables,
    pub window: &'a Window,
    pub solver: &'a Solver,
    pub look_up: &'a LookUp<'a>,
    pub layer: &'a Layer,
    /// The layers from which `layer` was decided.
    pub above: Vec<Arc<Layer>>,
}

/// The bits that can be read without asking for them.
struct AtHand<'a> {
    resident: Resident,
    fetched: &'a FxHashMap<Stored, bool>,
}

impl Judge<'_> {
    /// Takes about `at_once` boards at a time, and fails at the first disagreement.
    pub fn judge(
        &self,
        lots: &[Lot],
        are_candidates: bool,
        at_once: usize,
        control: &Control,
    ) -> Work<Vec<Judged>> {
        let mut judged = Vec::new();
        let mut groups = lots.chunks(LOTS_A_THREAD * rayon::current_num_threads()).peekable();
        while groups.peek().is_some() {
            let (mut places, mut counts) = (Vec::new(), Vec::new());
            while let Some(lots) = groups.next_if(|_| places.len() < at_once) {
                let list = |lot: &Lot| lot.boards(self.layer.sum, &self.tables.layout, self.solver);
                for boards in lots.par_iter().map(list).collect::<Vec<_>>() {
                    counts.push(boards.len());
                    places.extend(boards);
                }
            }
            let mut verdicts = Vec::new();
            for places in places.chunks(at_once + at_once / 4) {
                verdicts.extend(self.verdicts(places, are_candidates, control)?);
            }
            let mut boards = places.into_iter().zip(verdicts);
            for count in counts {
                judged.push(self.sum_up(boards.by_ref().take(count), are_candidates)?);
            }
        }
        Ok(judged)
    }

    fn sum_up(&self, boards: impl Iterator<Item = (Place, Verdicts)>, lists_safe: bool) -> Result<Judged> {
        let mut judged = Judged::default();
        for (place @ Place { key, row, column }, Verdicts { by_sweep, by_solver }) in boards {
            if by_sweep != by_solver {
                let (board, word) =
                    (self.solver.describe(self.layer.sum, place), if by_sweep { "safe" } else { "lost" });
                return Err(self.layer.fault(&format!(
                    "the audit failed: the sweep has `{board}` as {word}, and the second solver does not"
                )));
            }
            judged.boards += 1;
            judged.safe += u64::from(by_sweep);
            judged.safe_boards.extend((by_sweep && lists_safe).then_some((key, row, column)));
        }
        Ok(judged)
    }

    /// A lost board is usually lost at the first spawn. So if most are lost, the bits for that spawn are fetched first.
    fn verdicts(&self, places: &[Place], are_mostly_lost: bool, control: &Control) -> Work<Vec<Verdicts>> {
        let mut judged = vec![None; places.len()];
        let (mut fetched, mut wants_every_spawn) = (FxHashMap::default(), !are_mostly_lost);
        while judged.iter().any(Option::is_none) {
            control.check_stop()?;
            let resident = self.window.resident(self.layers());
            let at_hand = AtHand { resident, fetched: &fetched };
            let tasks = places.par_chunks(BOARDS_A_TASK).zip(judged.par_chunks_mut(BOARDS_A_TASK));
            let wanted = tasks.map(|(places, judged)| {
                let mut wanted = Vec::new();
                for (&place, judged) in places.iter().zip(judged).filter(|(_, judged)| judged.is_none()) {
                    *judged = self.attempt(place, &at_hand, &mut wanted)?;
                    if judged.is_none() && wants_every_spawn {
                        self.want_every_spawn(place, &mut wanted)?;
                    }
                }
                Ok(wanted)
            });
            let wanted = wanted.collect::<Result<Vec<_>>>()?.concat();
            // The cache must be free to drop its matrices while others are read.
            drop(at_hand);
            self.fetch(wanted, &mut fetched)?;
            wants_every_spawn = true;
        }
        Ok(judged.into_iter().flatten().collect())
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.above.iter().map(|layer| &**layer).chain([self.layer])
    }

    /// `None` if it has met bits that are not at hand. Those are added to `wanted`.
    fn attempt(&self, place: Place, at_hand: &AtHand, wanted: &mut Vec<Stored>) -> Result<Option<Verdicts>> {
        let (wanted_before, mut fault) = (wanted.len(), Ok(()));
        let mut read = |sum, place| {
            let is_safe = self.address(place).and_then(|address @ Address { key, row, column }| {
                if let Some(bits) = at_hand.resident.get(&(sum, key)) {
                    return Ok(bits.row(row as usize).is_safe(column as usize));
                }
                Ok(match self.bit(sum, address)? {
                    Bit::Known(is_safe) => is_safe,
                    Bit::At(at) => at_hand.fetched.get(&at).copied().unwrap_or_else(|| {
                        wanted.push(at);
                        false
                    }),
                })
            });
            is_safe.unwrap_or_else(|error| {
                fault = Err(error);
                false
            })
        };
        let by_sweep = read(self.layer.sum, place);
        let by_solver = self.solver.is_safe(self.layer.sum, place, read);
        fault.map(|()| (wanted.len() == wanted_before).then_some(Verdicts { by_sweep, by_solver }))
    }

    /// Also the bits that are in memory now, since they may not be by the next attempt.
    fn want_every_spawn(&self, place: Place, wanted: &mut Vec<Stored>) -> Result<()> {
        let mut fault = Ok(());
        let mut want = |sum, place| match self.address(place).and_then(|address| self.bit(sum, address)) {
            Ok(Bit::Known(_)) => {}
            Ok(Bit::At(at)) => wanted.push(at),
            Err(error) => fault = Err(error),
        };
        want(self.layer.sum, place);
        self.solver.successors(self.layer.sum, place, want);
        fault
    }

    fn address(&self, place: Place) -> Result<Address> {
        places::address(&self.tables.game, &self.tables.layout, place)
            .ok_or_else(|| self.layer.fault("the second solver has a board that the sweep lacks"))
    }

    /// The second solver asks only for boards of a layer, so the sweep's own view of what is in one is not consulted.
    fn bit(&self, sum: u64, address: Address) -> Result<Bit> {
        let layer = self.layers().find(|layer| layer.sum == sum);
        let layer =
            layer.ok_or_else(|| self.layer.fault("the second solver needs a layer that is not held"))?;
        Ok(match layer.content(address.key)? {
            Content::Mixed(id) => Bit::At((id, address.row, address.column)),
            uniform => Bit::Known(uniform == Content::Safe),
        })
    }

    fn fetch(&self, mut wanted: Vec<Stored>, fetched: &mut FxHashMap<Stored, bool>) -> Work<()> {
        wanted.par_sort_unstable();
        wanted.dedup();
        let mut by_holder = FxHashMap::<_, Vec<&[Stored]>>::default();
        for same in wanted.chunk_by(|a, b| a.0 == b.0) {
            by_holder.entry(self.window.holder(same[0].0)).or_default().push(same);
        }
        for (holder, blocks) in by_holder {
            let list =
                |same: &&[Stored]| (same[0].0, same.iter().map(|&(_, row, column)| (row, column)).collect());
            let bits = (self.look_up)(holder, blocks.iter().map(list).collect())?;
            fetched.extend(blocks.into_iter().flatten().copied().zip(bits.into_iter().flatten()));
        }
        Ok(())
    }
}
