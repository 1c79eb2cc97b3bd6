//! Compares the stored bits of some boards with what the second solver makes of the layers above.
//!
//! Most boards need only matrices that are in memory. For the rest a look-up may cost a read from
//! another rank's disk, so all are listed first, and then each matrix is asked once, by its holder.

use std::sync::Arc;

use checker::solver::Place;
use rayon::iter::Either;
use rayon::prelude::*;
use runtime::control::Work;
use runtime::error::Result;
use store::BlockId;

use super::{Audit, places};
use crate::layers::{Content, Layer, Resident};
use crate::layout::Address;
use crate::ranks::Request;

/// Each board makes about a dozen look-ups, which take some 30 bytes each.
pub const BOARDS_AT_ONCE: usize = 1 << 16;

/// A bit of a stored matrix: its block, row and column.
type Stored = (BlockId, u32, u32);

/// A bit that the index gives at once, or where to fetch it.
#[derive(Clone, Copy)]
enum Bit {
    Known(bool),
    At(Stored),
}

/// A board, whether the sweep has it as safe, and whether the second solver does.
type Judged = (Place, bool, bool);

impl Audit<'_> {
    /// Fails at the first disagreement, and otherwise gives those of the boards that are safe.
    pub(super) fn judge(&self, places: &[Place]) -> Work<Vec<Place>> {
        let (sum, window, mut safe) = (self.layer.sum, &self.team.own.window, Vec::new());
        let mut above = window.layers();
        above.retain(|layer| sum < layer.sum && layer.sum <= self.team.own.tables.game.last_needed(sum));
        for places in places.chunks(BOARDS_AT_ONCE) {
            self.control.check_stop()?;
            let resident = window.resident(above.iter().map(|layer| &**layer).chain([self.layer]));
            let (mut judged, rest): (Vec<_>, Vec<_>) = places.par_iter().partition_map(|&place| {
                self.judge_in_memory(&above, &resident, place).map_or(Either::Right(place), Either::Left)
            });
            drop(resident);
            judged.extend(self.judge_by_fetching(&above, &rest)?);
            for (place, stored, decided) in judged {
                if stored != decided {
                    let (board, word) =
                        (self.solver.describe(sum, place), if stored { "safe" } else { "lost" });
                    let what = format!(
                        "the audit failed: the sweep has `{board}` as {word}, and the second solver does not"
                    );
                    return Err(self.layer.fault(&what).into());
                }
                safe.extend(stored.then_some(place));
            }
        }
        Ok(safe)
    }

    /// `None` if any bit that it needs is not at hand.
    fn judge_in_memory(&self, above: &[Arc<Layer>], resident: &Resident, place: Place) -> Option<Judged> {
        let read = |sum, place| {
            let address @ Address { key, row, column } = self.address(place).ok()?;
            match resident.get(&(sum, key)) {
                Some(bits) => Some(bits.row(row as usize).is_safe(column as usize)),
                None => match self.bit(above, sum, address).ok()? {
                    Bit::Known(is_safe) => Some(is_safe),
                    Bit::At(_) => None,
                },
            }
        };
        let (stored, mut is_complete) = (read(self.layer.sum, place)?, true);
        let decided = self.solver.is_safe(self.layer.sum, place, |sum, place| {
            let is_safe = read(sum, place);
            is_complete &= is_safe.is_some();
            is_safe == Some(true)
        });
        is_complete.then_some((place, stored, decided))
    }

    fn judge_by_fetching(&self, above: &[Arc<Layer>], places: &[Place]) -> Work<Vec<Judged>> {
        if places.is_empty() {
            return Ok(Vec::new());
        }
        let (sum, bit) = (self.layer.sum, |sum, place| self.bit(above, sum, self.address(place)?));
        let wanted = places.par_chunks(256).map(|places| {
            let (mut wanted, mut fault) = (Vec::new(), Ok(()));
            let mut note = |sum, place| match bit(sum, place) {
                Ok(Bit::Known(_)) => {}
                Ok(Bit::At(at)) => wanted.push(at),
                Err(error) => fault = Err(error),
            };
            for &place in places {
                note(sum, place);
                self.solver.successors(sum, place, &mut note);
            }
            fault.map(|()| wanted)
        });
        let mut wanted = wanted.collect::<Result<Vec<_>>>()?.concat();
        wanted.par_sort_unstable();
        wanted.dedup();
        let bits = self.fetch(&wanted)?;
        let look_up = |sum, place| match bit(sum, place).expect("it was found before") {
            Bit::Known(is_safe) => is_safe,
            Bit::At(at) => bits[wanted.binary_search(&at).expect("every successor was listed")],
        };
        let judge = |&place: &Place| (place, look_up(sum, place), self.solver.is_safe(sum, place, look_up));
        Ok(places.par_iter().map(judge).collect())
    }

    fn address(&self, place: Place) -> Result<Address> {
        let tables = &self.team.own.tables;
        places::address(&tables.game, &tables.layout, place)
            .ok_or_else(|| self.layer.fault("the second solver has a board that the sweep lacks"))
    }

    /// The second solver asks only for boards of a layer, so the sweep's own view of what is in one is not consulted.
    fn bit(&self, above: &[Arc<Layer>], sum: u64, address: Address) -> Result<Bit> {
        let layer = above.iter().map(|layer| &**layer).chain([self.layer]).find(|layer| layer.sum == sum);
        let layer =
            layer.ok_or_else(|| self.layer.fault("the second solver needs a layer that is not held"))?;
        Ok(match layer.content(address.key)? {
            Content::Mixed(id) => Bit::At((id, address.row, address.column)),
            uniform => Bit::Known(uniform == Content::Safe),
        })
    }

    /// `wanted` is sorted, and the bits come in its order.
    fn fetch(&self, wanted: &[Stored]) -> Work<Vec<bool>> {
        let by_block = || {
            wanted
                .chunk_by(|a, b| a.0 == b.0)
                .map(|same| (self.team.own.window.holder(same[0].0).unwrap_or(0), same))
        };
        let mut lists = vec![Vec::new(); self.team.ranks()];
        for (rank, same) in by_block() {
            lists[rank].push((same[0].0, same.iter().map(|&(_, row, column)| (row, column)).collect()));
        }
        let answers: Vec<Vec<Vec<bool>>> =
            self.team.ask(lists.into_iter().map(Request::LookUp).collect(), self.control)?;
        let mut answers = Vec::from_iter(answers.into_iter().map(Vec::into_iter));
        Ok(by_block().flat_map(|(rank, _)| answers[rank].next().expect("each block is answered")).collect())
    }
}
