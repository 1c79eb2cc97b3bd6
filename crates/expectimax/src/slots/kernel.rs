//! Values the slots of a block: for each, the mean over its spawns of what the player makes of the state.
//!
//! A spawn changes one part. That part is held fixed while a *batch* runs through the other two, so a state's
//! codes are the batch's own plus a constant. The slots that the moves lead to are seldom in the cache. So those of
//! a whole batch are found and asked for first, and are read only after that.

use std::ops::Range;

use runtime::prefetch;

use super::frame::{Codes, FAR, Frame, MIDDLE, NEAR};
use super::layer::{Block, ILLEGAL_SLOT, Layer, Value};
use super::look_up::{ByMove, LANES, Slots};
use super::parts::{CHANGED, Landing};
use crate::value::{Objective, Sum, better};

/// The pairs of members in a batch.
const BATCH: usize = 256;
const PARTS: [usize; 3] = [NEAR, MIDDLE, FAR];

/// What the boards of one layer are valued from.
pub struct Above<'a> {
    pub frames: &'a [Frame],
    /// For each frame and part: the cells in which a tile can appear, a bit for each.
    pub open_cells: &'a [[u32; 3]],
    /// The digit of each tile that does not win on the spot, with its chance and the layer that it leads to.
    pub spawns: Vec<(u32, f64, &'a Layer)>,
    /// The chance of the other tiles, if there are any.
    pub winning: Option<f64>,
    pub loses_when_full: bool,
    pub moves_at_random: bool,
}

/// A member of a class, in the terms that the batches need.
#[derive(Clone, Copy)]
struct Member {
    code: u32,
    across: Codes,
    /// What the moves along its lines do to it.
    along: [Landing; 2],
    /// Its empty cells in which a tile can appear, a bit for each.
    free: u32,
    gaps: u32,
}

/// Lists that one thread uses again from block to block.
#[derive(Default)]
pub struct Scratch {
    members: [Vec<Member>; 3],
    /// For each slot in hand, over its spawns so far.
    sums: Vec<Sum<1>>,
    batch: Batch,
}

#[derive(Default)]
struct Batch {
    groups: Vec<Group>,
    /// For each pair: its slot among those in hand, but for the fixed part.
    slots: Vec<u32>,
    /// Whether a move along the lines changes any pair.
    is_changed_along: bool,
    /// For each spawn in the fixed part: its place among the layer's spawns, and along how many axes it has moves.
    spawns: Vec<(usize, usize)>,
    /// By spawn, axis and group.
    moves: Vec<Moves>,
    /// For each pair: the value of its state after the spawn in hand, and the sum over the spawns so far.
    states: Vec<[Value; LANES]>,
    totals: Vec<Sum<1>>,
}

/// Pairs of members of the two parts that are not fixed.
#[derive(Clone, Copy, Default)]
struct Group {
    /// What they add to the code of each part in the other frame.
    across: [[u32; LANES]; 3],
    /// What the moves along this frame's lines do to each part, and what they gain.
    along: [ByMove; 3],
    along_gains: [u32; LANES],
}

/// The two moves along one axis, for each state of a group.
#[derive(Clone, Copy, Default)]
struct Moves {
    slots: ByMove,
    /// If either move merges tiles, both do, so an illegal move never gains.
    gains: [u32; LANES],
}

impl Above<'_> {
    /// Values the slots of a block whose near parts have these places.
    #[inline(always)]
    pub fn solve<O: Objective<1>>(
        &self,
        block: &Block,
        nears: Range<usize>,
        values: &mut [Value],
        scratch: &mut Scratch,
    ) {
        let Scratch { members, sums, batch } = scratch;
        for part in PARTS {
            let places = if part == NEAR { nears.clone() } else { 0..block.sizes[part] };
            self.list_members(block, part, places, &mut members[part]);
        }
        sums.clear();
        sums.resize(values.len(), Sum::ZERO);
        let strides = [block.sizes[MIDDLE] * block.sizes[FAR], block.sizes[FAR], 1];
        let frame = &self.frames[block.frame];
        let is_full = PARTS.map(|part| frame.members(part).classes[block.classes[part]].is_full);
        for fixed in PARTS.into_iter().filter(|&part| !is_full[part]) {
            let others = [(fixed + 1) % 3, (fixed + 2) % 3];
            let others = [others[0].min(others[1]), others[0].max(others[1])];
            let fills_the_board = self.loses_when_full && others.iter().all(|&part| is_full[part]);
            let count = members[others[0]].len() * members[others[1]].len();
            for first in (0..count).step_by(BATCH) {
                batch.fill::<O>(frame, members, others, strides, first..count.min(first + BATCH));
                for (place, member) in
                    members[fixed].iter().enumerate().filter(|(_, member)| member.free != 0)
                {
                    batch.spawns.clear();
                    if fills_the_board && member.gaps == 1 {
                        batch.spawns.extend((0..self.spawns.len()).map(|spawn| (spawn, 0)));
                    } else {
                        self.find_moves::<O>(block.frame, fixed, member, batch);
                    }
                    self.add_values::<O>(
                        member.free.count_ones(),
                        batch,
                        &mut sums[place * strides[fixed]..],
                    );
                }
            }
        }
        let mut rows = values.chunks_exact_mut(block.sizes[FAR]).zip(sums.chunks_exact(block.sizes[FAR]));
        for near in &members[NEAR] {
            for (middle, (values, sums)) in members[MIDDLE].iter().zip(&mut rows) {
                let free = near.free.count_ones() + middle.free.count_ones();
                for ((value, sum), far) in values.iter_mut().zip(sums).zip(&members[FAR]) {
                    *value = sum.mean::<O>(f64::from(free + far.free.count_ones()));
                }
            }
        }
    }

    fn list_members(&self, block: &Block, part: usize, places: Range<usize>, list: &mut Vec<Member>) {
        let frame = &self.frames[block.frame];
        let cells = frame.members(part).cells();
        let mut units = [[0; 3]; 6];
        (0..cells).for_each(|cell| units[cell] = frame.across(part, cell));
        let member = |&code: &u32| {
            let mut across = [0; 3];
            let mut empty = 0u32;
            for (cell, digit) in frame.digits.cells(code, cells).enumerate() {
                PARTS.into_iter().for_each(|other| across[other] += digit * units[cell][other]);
                empty |= u32::from(digit == 0) << cell;
            }
            Member {
                code,
                across,
                along: frame.moves(part).landings[code as usize],
                free: empty & self.open_cells[block.frame][part],
                gaps: empty.count_ones(),
            }
        };
        list.clear();
        list.extend(frame.members(part).classes[block.classes[part]].members[places].iter().map(member));
    }

    /// Lists the moves that follow each spawn in this member, which is the batch's fixed part.
    #[inline(always)]
    fn find_moves<O: Objective<1>>(&self, frame: usize, fixed: usize, member: &Member, batch: &mut Batch) {
        let other = self.frames.len() - 1 - frame;
        let own = &self.frames[frame];
        let Batch { groups, moves, spawns, is_changed_along, .. } = batch;
        let most = 2 * member.free.count_ones() as usize * self.spawns.len() * groups.len();
        moves.resize(moves.len().max(most), Moves::default());
        let mut lists = moves.chunks_exact_mut(groups.len());
        let mut free = member.free;
        while free != 0 {
            let cell = free.trailing_zeros();
            free &= free - 1;
            let unit = own.across(fixed, cell as usize);
            for (spawn, &(digit, _, layer)) in self.spawns.iter().enumerate() {
                let codes = PARTS.map(|part| (member.across[part] + digit * unit[part]) as usize);
                let tables = PARTS.map(|part| self.frames[other].moves(part));
                let landings = PARTS.map(|part| &tables[part].landings[codes[part]..]);
                let has_middle = self.frames[other].has_middle();
                let slots = Slots::new(self.frames, other, layer);
                for (group, moves) in groups.iter().zip(lists.next().expect("there is room")) {
                    let near = gather(landings[NEAR], &group.across[NEAR]);
                    let middle = if has_middle {
                        gather(landings[MIDDLE], &group.across[MIDDLE])
                    } else {
                        ByMove::default()
                    };
                    moves.slots = slots.find([&near, &middle, &gather(landings[FAR], &group.across[FAR])]);
                    moves.ask_for(layer);
                    if O::HAS_GAIN {
                        let gains =
                            PARTS.map(|part| gather(&tables[part].gains[codes[part]..], &group.across[part]));
                        moves.gains = std::array::from_fn(|lane| {
                            gains[NEAR][lane] + gains[MIDDLE][lane] + gains[FAR][lane]
                        });
                    }
                }

                let code = (member.code + digit * own.digits.base.pow(cell)) as usize;
                let landings = own.moves(fixed).landings[code];
                // Most states are full boards, on which nothing but the new tile can merge along the lines.
                let has_moves_along = *is_changed_along || (landings[0] | landings[1]) & CHANGED != 0;
                spawns.push((spawn, 1 + usize::from(has_moves_along)));
                if has_moves_along {
                    let landings = [landings; LANES];
                    let slots = Slots::new(self.frames, frame, layer);
                    for (group, moves) in groups.iter().zip(lists.next().expect("there is room")) {
                        let mut along = group.along.each_ref();
                        along[fixed] = &landings;
                        moves.slots = slots.find(along);
                        moves.ask_for(layer);
                        if O::HAS_GAIN {
                            moves.gains = group.along_gains.map(|gain| gain + own.moves(fixed).gains[code]);
                        }
                    }
                }
            }
        }
    }

    /// Adds to each slot of the batch the values of the states whose moves are listed, from this many free cells.
    #[inline(always)]
    fn add_values<O: Objective<1>>(&self, cells: u32, batch: &mut Batch, sums: &mut [Sum<1>]) {
        let Batch { groups, slots, spawns, moves, states, totals, .. } = batch;
        let unit = self.frames[0].digits.smallest.value() as f64;
        let won = self.winning.map_or(Sum::ZERO, |share| Sum::of::<O>(O::WON, share).times(f64::from(cells)));
        states.resize(groups.len(), [[0]; LANES]);
        totals.clear();
        totals.resize(groups.len() * LANES, won);
        let mut rest = &moves[..];
        for &(spawn, axes) in &*spawns {
            let (_, share, layer) = self.spawns[spawn];
            let moves = rest.split_off(..axes * groups.len()).expect("they were listed");
            if axes == 0 {
                states.fill([[0]; LANES]);
            } else if self.moves_at_random {
                mean_moves::<O>(moves, &layer.values, unit, states);
            } else {
                let (across, along) = moves.split_at(groups.len());
                for (best, moves) in states.iter_mut().zip(across) {
                    moves.take_values::<O>(&layer.values, unit, best, |_, value| value);
                }
                for (best, moves) in states.iter_mut().zip(along) {
                    moves.take_values::<O>(&layer.values, unit, best, better);
                }
            }
            for (total, &state) in totals.iter_mut().zip(states.as_flattened()) {
                total.add(Sum::of::<O>(state, share));
            }
        }
        slots.iter().zip(totals).for_each(|(&slot, total)| sums[slot as usize].add(*total));
    }
}

#[inline(always)]
fn gather<T: Copy + Default>(table: &[T], codes: &[u32; LANES]) -> [T; LANES] {
    let mut entries = [T::default(); LANES];
    for lane in 0..LANES {
        entries[lane] = table[codes[lane] as usize];
    }
    entries
}

/// Sets each state's value to the mean over its legal moves. `moves` are by axis, and then by group.
fn mean_moves<O: Objective<1>>(moves: &[Moves], values: &[Value], unit: f64, states: &mut [[Value; LANES]]) {
    let groups = states.len();
    for (state, at) in states.as_flattened_mut().iter_mut().zip(0..) {
        let mut total = Sum::ZERO;
        let mut count = 0.0;
        for Moves { slots, gains } in moves[at / LANES..].iter().step_by(groups) {
            for slot in slots[at % LANES].into_iter().filter(|&slot| slot != ILLEGAL_SLOT) {
                total.add(Sum::of::<O>(
                    O::with_gain(values[slot as usize], f64::from(gains[at % LANES]) * unit),
                    1.0,
                ));
                count += 1.0;
            }
        }
        *state = if count > 0.0 { total.mean::<O>(count) } else { [0] };
    }
}

impl Moves {
    /// Joins the better move's value to each state's own. `unit` is the value of the smallest tile.
    #[inline(always)]
    fn take_values<O: Objective<1>>(
        &self,
        values: &[Value],
        unit: f64,
        states: &mut [Value; LANES],
        join: impl Fn(Value, Value) -> Value,
    ) {
        for ((state, slots), gain) in states.iter_mut().zip(&self.slots).zip(self.gains) {
            let value = better(values[slots[0] as usize], values[slots[1] as usize]);
            *state = join(*state, O::with_gain(value, f64::from(gain) * unit));
        }
    }

    #[inline(always)]
    fn ask_for(&self, layer: &Layer) {
        self.slots.as_flattened().iter().for_each(|&slot| prefetch(&layer.values, slot as usize));
    }
}

impl Batch {
    /// Takes these of the pairs of members of the two parts that are not fixed. The last fills any spare lanes.
    #[inline(always)]
    fn fill<O: Objective<1>>(
        &mut self,
        frame: &Frame,
        members: &[Vec<Member>; 3],
        parts: [usize; 2],
        strides: [usize; 3],
        pairs: Range<usize>,
    ) {
        let [slow, fast] = parts;
        let mut places = [pairs.start / members[fast].len(), pairs.start % members[fast].len()];
        let mut flags = 0;
        self.slots.clear();
        self.groups.clear();
        self.groups.resize(pairs.len().div_ceil(LANES), Group::default());
        for at in 0..LANES * self.groups.len() {
            let group = &mut self.groups[at / LANES];
            let lane = at % LANES;
            for (part, place) in parts.into_iter().zip(places) {
                let member = &members[part][place];
                PARTS.into_iter().for_each(|other| group.across[other][lane] += member.across[other]);
                group.along[part][lane] = member.along;
                flags |= member.along[0] | member.along[1];
                if O::HAS_GAIN {
                    group.along_gains[lane] += frame.moves(part).gains[member.code as usize];
                }
            }
            if at < pairs.len() {
                self.slots.push((places[0] * strides[slow] + places[1] * strides[fast]) as u32);
            }
            if at + 1 < pairs.len() {
                places = if places[1] + 1 == members[fast].len() {
                    [places[0] + 1, 0]
                } else {
                    [places[0], places[1] + 1]
                };
            }
        }
        self.is_changed_along = flags & CHANGED != 0;
    }
}
