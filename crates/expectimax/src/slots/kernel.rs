//! Values the slots of a block: for each, the mean over its spawns of what the player makes of the state.
//!
//! A spawn changes one part, the *fixed* one. The other two are taken a [`Group`] of pairs at a time, so a state's
//! codes are its pair's plus a constant. The slots that the moves lead to are seldom in the cache. So those of the next
//! spawn are found and asked for before the values of this one are read.

use std::ops::Range;

use super::frame::{FAR, Frame, MIDDLE, NEAR, PARTS, others};
use super::group::Group;
use super::lanes::{Lanes, Places, Width};
use super::layer::{Block, ILLEGAL_SLOT, Layer, Value};
use super::look_up::{Blocks, Slots};
use super::parts::CHANGED;
use super::roster::{Roster, Spawned};
use super::totals::Totals;
use crate::value::{Objective, Sum, better};

/// The spawns whose moves are found while the values of an earlier one are on their way from memory.
const AHEAD: usize = 1;

/// What the boards of one layer are valued from.
pub struct Above<'a> {
    pub frames: &'a [Frame],
    /// Of each frame.
    pub rosters: &'a [Roster],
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
    /// For each slot in hand, over the spawns in its earlier parts.
    sums: Vec<Sum<1>>,
    /// Of each member of the fixed part in turn.
    spawned: Vec<Spawned>,
    group: Group,
    blocks: Blocks,
    /// Those of the spawn in hand and of the next, in turn.
    states: [States; AHEAD + 1],
    values: [Lanes<Value>; 2],
    totals: Totals,
}

/// What a group becomes with one member of the fixed part, and one spawn in that.
#[derive(Default)]
struct States {
    /// Along how many axes they can move: none if the spawn has ended the game.
    axes: usize,
    /// Across the lines, and along them.
    moves: [Moves; 2],
}

/// The two moves along one axis.
#[derive(Default)]
struct Moves {
    slots: Places<2>,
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
        let Scratch { sums, spawned, group, blocks, states, values: best, totals } = scratch;
        let frame = &self.frames[block.frame];
        let mut members = PARTS.map(|part| &self.rosters[block.frame][part][block.classes[part]][..]);
        members[NEAR] = &members[NEAR][nears];
        sums.resize(sums.len().max(values.len()), Sum::ZERO);
        let strides = [block.sizes[MIDDLE] * block.sizes[FAR], block.sizes[FAR], 1];
        let won = self.winning.map_or(Sum::ZERO, |share| Sum::of::<O>(O::WON, share));
        let has_gap = |&part: &usize| !frame.members(part).classes[block.classes[part]].is_full;
        for fixed in PARTS.into_iter().filter(has_gap) {
            let is_first = !PARTS[..fixed].iter().any(has_gap);
            let is_last = !PARTS[fixed + 1..].iter().any(has_gap);
            let loses_when_full = self.loses_when_full && is_first && is_last;
            spawned.clear();
            for member in members[fixed] {
                member.spawn(frame, fixed, self.spawns.iter().map(|&(digit, ..)| digit), spawned);
            }
            let pairs = others(fixed).iter().map(|&part| members[part].len()).product();
            let lanes = Width::for_turns_over(pairs).lanes();
            for first in (0..pairs).step_by(lanes) {
                group.fill(frame, members, fixed, strides, first..pairs.min(first + lanes), O::HAS_GAIN);
                let (mut found, mut valued) = (0, 0);
                for (place, member) in members[fixed].iter().enumerate() {
                    let first_slot = place * strides[fixed];
                    if is_last {
                        group.ask_for_slots(&values[first_slot..]);
                    }
                    totals.start(group.width, won.times(f64::from(member.free_cells)));
                    for _ in 0..usize::from(member.free_cells) * self.spawns.len() {
                        while found < spawned.len().min(valued + states.len()) {
                            let (spawn, states) = (&spawned[found], &mut states[found % (AHEAD + 1)]);
                            if loses_when_full && spawn.is_full {
                                states.axes = 0;
                            } else {
                                self.find_moves::<O>((block, fixed), spawn, group, blocks, states);
                            }
                            found += 1;
                        }
                        let (_, share, layer) = self.spawns[spawned[valued].tile];
                        self.play::<O>(group.width, &states[valued % (AHEAD + 1)], &layer.values, best);
                        totals.add::<O>(group.width, &best[0], share);
                        valued += 1;
                    }
                    if !is_first {
                        totals.take_up(group, &sums[first_slot..]);
                    }
                    if is_last {
                        totals.write_means::<O>(group, member.free_cells, &mut values[first_slot..]);
                    } else {
                        totals.put_aside(group, &mut sums[first_slot..]);
                    }
                }
            }
        }
    }

    /// Finds the slots that the moves after this spawn lead to.
    #[inline(always)]
    fn find_moves<O: Objective<1>>(
        &self,
        (block, fixed): (&Block, usize),
        spawn: &Spawned,
        group: &mut Group,
        blocks: &mut Blocks,
        states: &mut States,
    ) {
        let other = self.frames.len() - 1 - block.frame;
        let [own, crossed] = [&self.frames[block.frame], &self.frames[other]];
        let (width, (.., layer)) = (group.width, self.spawns[spawn.tile]);
        let [across, along] = &mut states.moves;

        let [near, middle, far] = &mut group.across;
        let landings = [
            near.landings(&crossed.moves(NEAR).landings, spawn.across[NEAR]),
            middle.landings(&crossed.moves(MIDDLE).landings, spawn.across[MIDDLE]),
            far.landings(&crossed.moves(FAR).landings, spawn.across[FAR]),
        ];
        Slots::new(self.frames, other, layer).find(width, landings, blocks, &mut across.slots);

        // Most states are full boards, on which nothing but the new tile can merge along the lines.
        let has_moves_along = group.is_changed_along || (spawn.along[0] | spawn.along[1]) & CHANGED != 0;
        states.axes = 1 + usize::from(has_moves_along);
        if has_moves_along {
            let classes = block.classes.map(|class| class as u32);
            let slots = Slots::new(self.frames, block.frame, layer);
            slots.find_along(width, classes, (fixed, spawn.along), &group.along, &mut along.slots);
        }

        if O::HAS_GAIN {
            across.gains[..width.lanes()].fill(0);
            // The list for the other axis is free until it is filled below.
            let of_part = &mut along.gains;
            for part in PARTS {
                group.across[part].gains(&crossed.moves(part).gains, spawn.across[part], of_part);
                (0..width.lanes()).for_each(|lane| across.gains[lane] += of_part[lane]);
            }
            let gain = own.moves(fixed).gains[spawn.code as usize];
            (0..width.lanes()).for_each(|lane| along.gains[lane] = group.along_gains[lane] + gain);
        }
    }

    /// Sets the first list to what the player makes of each state.
    #[inline(always)]
    fn play<O: Objective<1>>(
        &self,
        width: Width,
        states: &States,
        values: &[Value],
        [best, along]: &mut [Lanes<Value>; 2],
    ) {
        let unit = self.frames[0].digits.smallest.value() as f64;
        let moves = &states.moves[..states.axes];
        if self.moves_at_random || moves.is_empty() {
            return mean_moves::<O>(moves, values, unit, &mut best[..width.lanes()]);
        }
        moves[0].take_better::<O>(width, values, unit, best);
        if let Some(moves) = moves.get(1) {
            moves.take_better::<O>(width, values, unit, along);
            for lane in 0..width.lanes() {
                best[lane] = better(best[lane], along[lane]);
            }
        }
    }
}

/// Sets each state's value to the mean over its legal moves.
fn mean_moves<O: Objective<1>>(moves: &[Moves], values: &[Value], unit: f64, states: &mut [Value]) {
    for (lane, state) in states.iter_mut().enumerate() {
        let mut total = Sum::ZERO;
        let mut count = 0.0;
        for Moves { slots, gains } in moves {
            for slot in slots.of_lane(lane).into_iter().filter(|&slot| slot != ILLEGAL_SLOT) {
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
    fn take_better<O: Objective<1>>(
        &self,
        width: Width,
        values: &[Value],
        unit: f64,
        states: &mut Lanes<Value>,
    ) {
        self.slots.gather_better(values, states);
        for lane in 0..width.lanes() {
            states[lane] = O::with_gain(states[lane], f64::from(self.gains[lane]) * unit);
        }
    }
}
