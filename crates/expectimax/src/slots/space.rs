//! Which layers a problem has when every board gets a slot, and what they take.

use rules::{Player, Tile};
use runtime::control::base_bytes;

use super::frame::{Frame, MIDDLE, NEAR, Purpose};
use super::layer::{FIRST_SLOT, NO_BLOCK, Value, slots_by_sum, starts_bytes};
use super::parts::Digits;
use super::roster::roster_bytes;
use crate::problem::{Goal, Problem};

const MOST_CELLS: usize = 12;
/// The table of a part of six cells has an entry for each way to fill them: with this many tiles, 11 million.
const MOST_TILES: u32 = 14;
/// For each entry of that table, while it is being made.
const BYTES_A_CODE: u64 = 24;
/// For each entry of the table of a line's slides, which is dropped once the other is made.
const BYTES_A_LINE: u64 = 32;
/// For the lists of one thread.
const THREAD_BYTES: u64 = 4 << 20;

pub struct SlotSpace {
    pub(super) digits: Digits,
    /// Of the layer of each sum, in units of the smallest tile. Higher layers are lost or out of reach.
    pub(super) slots: Vec<u64>,
    /// The sums that play can have, from the highest down.
    pub(super) sums: Vec<u64>,
    /// How many layers are held, with the one in hand.
    pub(super) held: u64,
    table_bytes: u64,
    starts_bytes: u64,
}

impl SlotSpace {
    /// Fails with the reason if this method does not take the problem.
    pub fn check(problem: &Problem) -> Result<(), String> {
        let rules = &problem.rules;
        if rules.shape.is_line() || rules.shape.cells() > MOST_CELLS {
            Err(format!(
                "it takes boards of up to {MOST_CELLS} cells that have at least two rows and two columns"
            ))
        } else if !matches!(problem.goal, Goal::Probability | Goal::Score) {
            Err("it gives exact odds, and does not go with --grow".into())
        } else if rules.first_seed().is_some() || rules.formation.is_some() || rules.region.kept.is_some() {
            Err("it takes no formation and no kept tiles".into())
        } else if let Player::Keys(_) = rules.player {
            Err("it takes the best player or the random one, and no list of keys".into())
        } else if digits(problem).base - 1 > MOST_TILES {
            Err(format!("it tells apart at most {MOST_TILES} tiles, and this game can have more"))
        } else {
            Ok(())
        }
    }

    /// It counts the slots, which for large tiles takes a second or two.
    pub fn new(problem: &Problem) -> Result<Self, String> {
        Self::check(problem)?;
        let rules = &problem.rules;
        let digits = digits(problem);
        let unit = digits.smallest.value();
        let frames = Frame::all(rules.shape, digits, Purpose::Counting);
        // No game gets to twice the largest tile that it can make.
        let end = rules.tile_ceiling().doubled().value().min(rules.region.horizon.unwrap_or(u64::MAX));
        let slots = slots_by_sum(&frames, end.div_ceil(unit).try_into().unwrap_or(u32::MAX));
        if slots.iter().any(|&count| count + u64::from(FIRST_SLOT) >= NO_BLOCK) {
            return Err("a layer holds at most 4 billion boards, and this game has larger ones".into());
        }

        let step = rules.spawn.smallest().value();
        let starts = rules.start_sums();
        // A start that has won needs no layer, and may have any sum.
        let last = (slots.len() as u64 * unit).max(if rules.from.is_some() { *starts.start() } else { 0 });
        let last = last.max((*starts.end()).min(rules.shape.cells() as u64 * rules.target.value()));
        let sums = (*starts.start()..=last)
            .step_by(step as usize)
            .filter(|&sum| !rules.spawn.tiles_at(sum).is_empty());
        let mut sums = Vec::from_iter(sums);
        sums.reverse();

        let spawns = rules.spawn.tiles().iter().filter(|&&tile| tile < rules.target);
        let codes = |cells: usize| u64::from(digits.base).pow(cells as u32);
        let tables = |frame: &Frame| {
            let parts: u64 = [NEAR, MIDDLE].iter().map(|&part| codes(frame.members(part).cells())).sum();
            BYTES_A_CODE * parts + BYTES_A_LINE * codes(frame.members(NEAR).length) + roster_bytes(frame)
        };
        Ok(Self {
            digits,
            held: (1 + spawns.max().map_or(0, |tile| tile.value() / step)).min(sums.len() as u64),
            slots,
            sums,
            table_bytes: frames.iter().map(tables).sum(),
            starts_bytes: starts_bytes(&frames),
        })
    }

    /// 0 for a layer that is past the horizon or out of reach.
    pub(super) fn slots_at(&self, sum: u64) -> u64 {
        self.slots.get((sum / self.digits.smallest.value()) as usize).copied().unwrap_or(0)
    }

    /// Of all layers. A board and its flip have one.
    pub fn slots(&self) -> u64 {
        self.sums.iter().map(|&sum| self.slots_at(sum)).sum()
    }

    pub fn widest_layer(&self) -> u64 {
        self.sums.iter().map(|&sum| self.slots_at(sum)).max().unwrap_or(0)
    }

    pub fn layers(&self) -> usize {
        self.sums.len()
    }

    pub fn memory_bytes(&self, threads: u64) -> u64 {
        // The layer in hand also has its lists of blocks and of tasks.
        let layers = self.held * (self.layer_bytes() + self.starts_bytes) + 2 * self.starts_bytes;
        base_bytes(threads) + threads * THREAD_BYTES + self.table_bytes + layers
    }

    /// A checkpoint is written before the one that it replaces is deleted.
    pub fn disk_bytes(&self) -> u64 {
        2 * self.held.saturating_sub(1) * self.layer_bytes()
    }

    fn layer_bytes(&self) -> u64 {
        (self.widest_layer() + u64::from(FIRST_SLOT)) * size_of::<Value>() as u64
    }
}

fn digits(problem: &Problem) -> Digits {
    let rules = &problem.rules;
    let given = rules.from.iter().flat_map(|position| position.tiles());
    let below_target = Tile::from_exponent(rules.target.exponent() - 1);
    let smallest = given.fold(rules.spawn.smallest(), Tile::min).min(below_target);
    Digits { smallest, base: u32::from(rules.target.exponent() - smallest.exponent()) + 1 }
}
