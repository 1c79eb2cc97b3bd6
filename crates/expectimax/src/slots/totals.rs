//! For each lane, the weighted sum of the values of the states that its slot's spawns give.

use super::group::Group;
use super::lanes::{Lanes, Width};
use super::layer::Value;
use crate::value::{Objective, Sum};

/// The two terms of each [`Sum`] lie apart, so that they vectorise.
#[derive(Default)]
pub struct Totals {
    wins: Lanes<f64>,
    losses: Lanes<f64>,
    means: Lanes<Value>,
}

impl Totals {
    #[inline(always)]
    pub fn start(&mut self, width: Width, sum: Sum<1>) {
        for lane in 0..width.lanes() {
            [self.wins[lane], self.losses[lane]] = sum.terms();
        }
    }

    #[inline(always)]
    pub fn add<O: Objective<1>>(&mut self, width: Width, values: &Lanes<Value>, weight: f64) {
        for lane in 0..width.lanes() {
            let [win, loss] = Sum::of::<O>(values[lane], weight).terms();
            self.wins[lane] += win;
            self.losses[lane] += loss;
        }
    }

    /// Keeps the totals by slot, until the spawns in a later part are added.
    #[inline(always)]
    pub fn put_aside(&self, group: &Group, sums: &mut [Sum<1>]) {
        for (lane, &slot) in group.slots().iter().enumerate() {
            sums[slot as usize] = Sum::from_terms([self.wins[lane], self.losses[lane]]);
        }
    }

    /// Adds what was put aside.
    #[inline(always)]
    pub fn take_up(&mut self, group: &Group, sums: &[Sum<1>]) {
        for (lane, &slot) in group.slots().iter().enumerate() {
            let [win, loss] = sums[slot as usize].terms();
            self.wins[lane] += win;
            self.losses[lane] += loss;
        }
    }

    /// Writes each slot's mean. The third part has this many free cells.
    #[inline(always)]
    pub fn write_means<O: Objective<1>>(&mut self, group: &Group, free_cells: u8, values: &mut [Value]) {
        for lane in 0..group.width.lanes() {
            // Only signed numbers turn into `f64` in one instruction.
            let cells = f64::from(i32::from(free_cells) + group.free_cells[lane] as i32);
            self.means[lane] = Sum::from_terms([self.wins[lane], self.losses[lane]]).mean::<O>(cells);
        }
        let slots = group.slots();
        let span = &mut values[slots[0] as usize..=slots[slots.len() - 1] as usize];
        if span.len() == slots.len() {
            span.copy_from_slice(&self.means[..slots.len()]);
        } else {
            slots.iter().zip(self.means.iter()).for_each(|(&slot, &mean)| values[slot as usize] = mean);
        }
    }
}
