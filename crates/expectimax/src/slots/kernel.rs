//! Values the slots of a block: for each, the mean over its spawns of what the player makes of the state.
//!
//! A spawn changes one part. The other two are taken a [`Group`] of pairs at a time, so a state's codes are its
//! pair's plus a constant. The slots that the moves lead to are seldom in the cache. So they are found and asked for
//! some members of the spawn's part ahead of those whose values are read.

use std::ops::Range;

use runtime::prefetch;

use super::frame::{FAR, Frame, MIDDLE, NEAR, Units};
use super::group::{Group, Member, PARTS};
use super::layer::{Block, ILLEGAL_SLOT, Layer, Value};
use super::look_up::{Blocks, ByMove, LANES, Lanes, Slots, gather};
use super::parts::CHANGED;
use crate::value::{Objective, Sum, better};

/// The members whose moves are found while the values of an earlier one are on their way from memory.
const AHEAD: usize = 2;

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

/// Lists that one thread uses again from block to block.
#[derive(Default)]
pub struct Scratch {
    members: [Vec<Member>; 3],
    /// For each slot in hand, over its spawns so far.
    sums: Vec<Sum<1>>,
    group: Group,
    steps: Steps,
    /// The states of the members that have had their moves found, and wait for their values.
    waiting: [Vec<States>; AHEAD + 1],
}

/// What one step of the work on a group hands to the next.
#[derive(Default)]
#[repr(C, align(64))]
struct Steps {
    landings: [ByMove; 3],
    /// Those of the spawn's part, along the lines.
    fixed_landings: ByMove,
    blocks: Blocks,
    gains: Lanes<u32>,
    values: [Lanes<Value>; 2],
}

/// What a group becomes with one member of the third part, and one spawn in that.
#[derive(Clone, Default)]
struct States {
    /// Along how many axes they can move: none if the spawn has ended the game.
    axes: usize,
    /// Across the lines, and along them.
    moves: [Moves; 2],
}

/// The two moves along one axis.
#[derive(Clone, Default)]
#[repr(C, align(64))]
struct Moves {
    slots: ByMove,
    /// If either move merges tiles, both do, so an illegal move never gains.
    gains: Lanes<u32>,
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
        let Scratch { members, sums, group, steps, waiting } = scratch;
        let frame = &self.frames[block.frame];
        for part in PARTS {
            let places = if part == NEAR { nears.clone() } else { 0..block.sizes[part] };
            let codes = &frame.members(part).classes[block.classes[part]].members[places];
            Member::list(frame, part, codes, self.open_cells[block.frame][part], &mut members[part]);
        }
        sums.clear();
        sums.resize(values.len(), Sum::ZERO);
        let strides = [block.sizes[MIDDLE] * block.sizes[FAR], block.sizes[FAR], 1];
        let is_full = PARTS.map(|part| frame.members(part).classes[block.classes[part]].is_full);
        for fixed in PARTS.into_iter().filter(|&part| !is_full[part]) {
            let others = [(fixed + 1) % 3, (fixed + 2) % 3];
            let others = [others[0].min(others[1]), others[0].max(others[1])];
            let fills_the_board = self.loses_when_full && others.iter().all(|&part| is_full[part]);
            let pairs = members[others[0]].len() * members[others[1]].len();
            for first in (0..pairs).step_by(LANES) {
                group.fill(frame, members, others, strides, first..pairs.min(first + LANES), O::HAS_GAIN);
                for turn in 0..members[fixed].len() + AHEAD {
                    if let Some(member) = members[fixed].get(turn) {
                        let count = member.free.count_ones() as usize * self.spawns.len();
                        let states = &mut waiting[turn % (AHEAD + 1)];
                        states.resize(states.len().max(count), States::default());
                        if fills_the_board && member.gaps == 1 {
                            states.iter_mut().for_each(|states| states.axes = 0);
                        } else {
                            self.find_moves::<O>((block.frame, fixed), member, group, steps, states);
                        }
                    }
                    if let Some(place) = turn.checked_sub(AHEAD) {
                        let cells = members[fixed][place].free.count_ones();
                        let totals = self.add_up::<O>(cells, &waiting[place % (AHEAD + 1)], steps);
                        group.add(&totals, &mut sums[place * strides[fixed]..]);
                    }
                }
            }
        }
        let far_cells = Vec::from_iter(members[FAR].iter().map(|far| f64::from(far.free.count_ones())));
        let mut rows = values.chunks_exact_mut(block.sizes[FAR]).zip(sums.chunks_exact(block.sizes[FAR]));
        for near in &members[NEAR] {
            for (middle, (values, sums)) in members[MIDDLE].iter().zip(&mut rows) {
                let cells = f64::from(near.free.count_ones() + middle.free.count_ones());
                for ((value, sum), far_cells) in values.iter_mut().zip(sums).zip(&far_cells) {
                    *value = sum.mean::<O>(cells + far_cells);
                }
            }
        }
    }

    /// Lists the moves that follow each spawn in this member, by cell and then by tile.
    #[inline(always)]
    fn find_moves<O: Objective<1>>(
        &self,
        (frame, fixed): (usize, usize),
        member: &Member,
        group: &Group,
        steps: &mut Steps,
        states: &mut [States],
    ) {
        let other = self.frames.len() - 1 - frame;
        let [own, crossed] = [&self.frames[frame], &self.frames[other]];
        let mut states = states.iter_mut();
        let mut free = member.free;
        while free != 0 {
            let cell = free.trailing_zeros() as usize;
            free &= free - 1;
            let Units { own: own_unit, crossed_part: spawn_part, crossed: crossed_unit } =
                own.units(fixed, cell);
            for part in PARTS.into_iter().filter(|&part| part != spawn_part) {
                if part == MIDDLE && !crossed.has_middle() {
                    steps.landings[MIDDLE] = ByMove::default();
                } else {
                    let landings = &crossed.moves(part).landings[member.across[part] as usize..];
                    gather(landings, &group.across[part], &mut steps.landings[part]);
                }
            }
            for (&(digit, _, layer), states) in self.spawns.iter().zip(&mut states) {
                let [across, along] = &mut states.moves;
                let mut codes = member.across;
                codes[spawn_part] += digit * crossed_unit;
                let landings = &crossed.moves(spawn_part).landings[codes[spawn_part] as usize..];
                gather(landings, &group.across[spawn_part], &mut steps.landings[spawn_part]);
                let slots = Slots::new(self.frames, other, layer);
                slots.find(steps.landings.each_ref(), &mut steps.blocks, &mut across.slots);
                ask_for(&layer.values, &across.slots);
                if O::HAS_GAIN {
                    across.gains = [0; LANES];
                    for part in PARTS {
                        let gains = &crossed.moves(part).gains[codes[part] as usize..];
                        gather(gains, &group.across[part], &mut steps.gains);
                        across.gains.iter_mut().zip(&steps.gains).for_each(|(all, gain)| *all += gain);
                    }
                }

                let code = (member.code + digit * own_unit) as usize;
                let landings = own.moves(fixed).landings[code];
                // Most states are full boards, on which nothing but the new tile can merge along the lines.
                let has_moves_along = group.is_changed_along || (landings[0] | landings[1]) & CHANGED != 0;
                states.axes = 1 + usize::from(has_moves_along);
                if has_moves_along {
                    steps.fixed_landings = [landings; LANES];
                    let mut landings = group.along.each_ref();
                    landings[fixed] = &steps.fixed_landings;
                    Slots::new(self.frames, frame, layer).find(landings, &mut steps.blocks, &mut along.slots);
                    ask_for(&layer.values, &along.slots);
                    if O::HAS_GAIN {
                        along.gains = group.along_gains.map(|gain| gain + own.moves(fixed).gains[code]);
                    }
                }
            }
        }
    }

    /// For each lane, the sum of the values of its states, which come from this many free cells.
    #[inline(always)]
    fn add_up<O: Objective<1>>(&self, cells: u32, states: &[States], steps: &mut Steps) -> Lanes<Sum<1>> {
        let unit = self.frames[0].digits.smallest.value() as f64;
        let won = self.winning.map_or(Sum::ZERO, |share| Sum::of::<O>(O::WON, share).times(f64::from(cells)));
        let mut totals = [won; LANES];
        let states = &states[..cells as usize * self.spawns.len()];
        for (states, &(_, share, layer)) in states.iter().zip(self.spawns.iter().cycle()) {
            let [best, along] = &mut steps.values;
            let moves = &states.moves[..states.axes];
            if self.moves_at_random || moves.is_empty() {
                mean_moves::<O>(moves, &layer.values, unit, best);
            } else {
                moves[0].take_better::<O>(&layer.values, unit, best);
                if let Some(moves) = moves.get(1) {
                    moves.take_better::<O>(&layer.values, unit, along);
                    (0..LANES).for_each(|lane| best[lane] = better(best[lane], along[lane]));
                }
            }
            for lane in 0..LANES {
                totals[lane].add(Sum::of::<O>(best[lane], share));
            }
        }
        totals
    }
}

/// Sets each state's value to the mean over its legal moves.
fn mean_moves<O: Objective<1>>(moves: &[Moves], values: &[Value], unit: f64, states: &mut Lanes<Value>) {
    for (lane, state) in states.iter_mut().enumerate() {
        let mut total = Sum::ZERO;
        let mut count = 0.0;
        for Moves { slots, gains } in moves {
            for slot in slots[lane].into_iter().filter(|&slot| slot != ILLEGAL_SLOT) {
                total.add(Sum::of::<O>(
                    O::with_gain(values[slot as usize], f64::from(gains[lane]) * unit),
                    1.0,
                ));
                count += 1.0;
            }
        }
        *state = if count > 0.0 { total.mean::<O>(count) } else { [0] };
    }
}

impl Moves {
    /// Sets each state's value to that of the better move. `unit` is the value of the smallest tile.
    #[inline(always)]
    fn take_better<O: Objective<1>>(&self, values: &[Value], unit: f64, states: &mut Lanes<Value>) {
        gather_better(values, &self.slots, states);
        for (state, &gain) in states.iter_mut().zip(&self.gains) {
            *state = O::with_gain(*state, f64::from(gain) * unit);
        }
    }
}

#[inline(never)]
fn gather_better(values: &[Value], slots: &ByMove, states: &mut Lanes<Value>) {
    for (state, slots) in states.iter_mut().zip(slots) {
        *state = better(values[slots[0] as usize], values[slots[1] as usize]);
    }
}

#[inline(never)]
fn ask_for(values: &[Value], slots: &ByMove) {
    slots.as_flattened().iter().for_each(|&slot| prefetch(values, slot as usize));
}
