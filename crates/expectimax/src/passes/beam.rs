//! Keeps the most promising boards of a layer. A poor choice loosens the bounds, and never falsifies them.

use rules::board::{Looks, Word};
use runtime::control::{Control, Work};

use crate::layers::{Gatherer, Source};
use crate::moves::Spawner;
use crate::snapshot::Gathering;

/// One more tile outweighs this much roughness. A beam that prizes room alone scatters its large tiles.
const TILE_COST: u32 = 2;

pub struct Beam<'a, W> {
    spawner: &'a Spawner<W>,
    control: &'a Control,
    looks: Looks,
    is_line: bool,
    width: usize,
}

impl<'a, W: Word> Beam<'a, W> {
    pub fn new(spawner: &'a Spawner<W>, control: &'a Control, width: u64) -> Self {
        Self {
            spawner,
            control,
            looks: Looks::new(spawner.shape()),
            is_line: spawner.shape().is_line(),
            width: width as usize,
        }
    }

    /// What the list of candidates can grow to.
    pub fn bytes(width: u64) -> u64 {
        width.saturating_mul(5 * size_of::<(u32, W)>() as u64)
    }

    /// The kept boards, ascending, and how many were dropped.
    pub fn select(
        &self,
        gatherer: &Gatherer,
        source: &Source<W>,
        gathering: &mut Gathering,
    ) -> Work<(Vec<W>, u64)> {
        // A pause loses the candidates, so the merging of the runs starts again.
        gathering.merged_up_to = None;
        let (mut best, mut seen) = (Vec::new(), 0);
        let narrow = |best: &mut Vec<(u32, W)>| {
            if best.len() > self.width {
                best.select_nth_unstable(self.width);
                best.truncate(self.width);
            }
        };
        let rate = |keys: Vec<W>| keys.into_iter().map(|key| (self.cost(key), key)).collect();
        gatherer.gather(source, gathering, rate, |rated: Vec<_>| {
            seen += rated.len();
            self.control.check_memory(2 * Self::bytes(seen.min(self.width) as u64))?;
            best.extend(rated);
            if best.len() / 2 > self.width {
                narrow(&mut best);
            }
            Ok(())
        })?;
        narrow(&mut best);
        let mut kept: Vec<W> = best.into_iter().map(|(_, key)| key).collect();
        kept.sort_unstable();
        let dropped = seen - kept.len();
        Ok((kept, dropped as u64))
    }

    fn cost(&self, key: W) -> u32 {
        let board = self.spawner.board(key);
        if self.is_line { self.looks.line_cost(board) } else { self.looks.cost(board, TILE_COST) }
    }
}
