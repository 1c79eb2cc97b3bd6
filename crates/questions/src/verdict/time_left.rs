//! How much work a sweep has left, for the time that its progress shows.

use std::cell::Cell;

use runtime::control::{Forecast, Progress};
use sweep::{Estimate, LayerRecord, Sweep};

use super::sweep_cost::dense_share;

/// A coarse sweep that has done the share `w` of its work has thinned its safe boards to about `(1 - w)^5` of
/// their densest. This is fitted to timed sweeps of 4x4 for 8192 and 16384.
const THINNING_POWER: f64 = 5.0;
/// From this share of the work on, the thinning says more than the plan does.
const TELLING_SHARE: f64 = 0.4;

pub struct WorkLeft {
    /// The boards that the plan expects to take work. The others are skipped as hopeless, or never reached.
    planned: f64,
    /// All the boards of the sweep, unless it may go on below those that are counted.
    most: Option<u64>,
    seconds_a_board: f64,
    later_seconds: f64,
    /// The boards that had taken work when the forecast was made.
    worked_before: Cell<u64>,
    is_under_way: Cell<bool>,
}

impl WorkLeft {
    /// Makes the forecast for a sweep that is planned to take `seconds` from its top layer.
    pub fn new(
        sweep: &Sweep,
        estimate: &Estimate,
        seconds: f64,
        later_seconds: f64,
        progress: &Progress,
    ) -> Self {
        let planned = estimate.boards as f64 * dense_share(sweep.game());
        let work = Self {
            planned,
            most: estimate.unplanned_below.is_none().then_some(estimate.boards),
            seconds_a_board: seconds / planned.max(1.0),
            later_seconds,
            worked_before: Cell::new(sweep.decided),
            is_under_way: Cell::new(false),
        };
        work.foresee(sweep, progress);
        work
    }

    pub fn update(&self, sweep: &Sweep, progress: &Progress) {
        let worked = self.worked_before.get() + progress.worked();
        // The first batch waits for the move tables to be built, so the speed is measured from its end.
        if progress.worked() > 0 && !self.is_under_way.replace(true) {
            self.worked_before.set(worked);
            self.foresee(sweep, progress);
        }
        progress.expect(|_| self.boards_left(sweep, worked));
    }

    fn foresee(&self, sweep: &Sweep, progress: &Progress) {
        let boards = self.boards_left(sweep, self.worked_before.get()).max(1);
        let seconds = boards as f64 * self.seconds_a_board;
        progress.foresee(Some(Forecast { boards, seconds, later_seconds: self.later_seconds }));
    }

    fn boards_left(&self, sweep: &Sweep, worked: u64) -> u64 {
        let undecided = self.most.map_or(u64::MAX, |most| most.saturating_sub(sweep.decided));
        if !sweep.game().is_coarse() {
            return undecided;
        }
        undecided.min(left_of_coarse(self.planned, worked as f64, thinning(sweep.records())) as u64)
    }
}

/// The share of safe boards in the last layer, against that in the densest.
fn thinning(layers: &[LayerRecord]) -> f64 {
    let share = |layer: &LayerRecord| (layer.safe + 1) as f64 / (layer.boards + 1) as f64;
    layers.last().map_or(1.0, |last| share(last) / layers.iter().map(share).fold(0.0, f64::max))
}

/// A coarse sweep ends where its safe boards die out, so how far they have thinned tells how near that is.
fn left_of_coarse(planned: f64, worked: f64, thinning: f64) -> f64 {
    let share_left = thinning.powf(1.0 / THINNING_POWER);
    let share_done = 1.0 - share_left;
    let whole = planned.max(worked);
    if share_done <= 0.0 {
        return whole - worked;
    }
    let trust = (share_done / TELLING_SHARE).min(1.0);
    share_left * ((1.0 - trust) * whole + trust * worked / share_done)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_a_coarse_sweep_is_foreseen_from_a_plan_that_is_off() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../results/recorded/4x4-to-16384/result.json");
        let saved = results::Saved::parse(&std::fs::read_to_string(path).unwrap());
        let Ok(results::Saved::Verdict(report)) = saved else { panic!("it is a verdict") };
        let layers = report.answer.layers.unwrap();
        // The share of that sweep's CPU time that had passed when the layer of each sum was done.
        let timed = [
            (16390, 0.1),
            (16386, 0.2),
            (16380, 0.3),
            (16374, 0.4),
            (16366, 0.6),
            (16356, 0.8),
            (16342, 0.9),
        ];
        for planned in [0.6, 1.5] {
            for (sum, worked) in timed {
                let done = &layers[..layers.partition_point(|layer| layer.sum >= sum)];
                let ratio = left_of_coarse(planned, worked, thinning(done)) / (1.0 - worked);
                assert!((0.5..2.0).contains(&ratio), "{ratio} at the sum {sum}");
            }
        }
    }
}
