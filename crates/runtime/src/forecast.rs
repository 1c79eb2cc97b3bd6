//! The time that work has left. It follows the plan at first, and the measured speed once that means something.

/// The measured speed is fully trusted after this share of the work. Before that it misleads, since the first
/// boards can be a hundred times as quick as the rest, or wait for tables to be built.
const TRUSTED_SHARE: f64 = 1.0 / 20.0;

/// What the plan says of the work that is about to start.
#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    /// The boards to work on, and the time that they take.
    pub boards: u64,
    pub seconds: f64,
    /// The time of whatever the run does after them.
    pub later_seconds: f64,
}

impl Forecast {
    /// `None` if the work has outlasted all that was expected of it.
    pub fn seconds_left(&self, elapsed: f64, boards_worked: u64, boards_left: u64) -> Option<f64> {
        if boards_left == 0 || self.boards == 0 {
            return None;
        }
        let planned_pace = self.seconds / self.boards as f64;
        let planned_left = boards_left as f64 * planned_pace + self.later_seconds;
        if boards_worked == 0 {
            return Some(planned_left).filter(|&left| elapsed < left);
        }
        let worked = boards_worked as f64;
        let slowness = elapsed / (worked * planned_pace);
        // Either measure alone can run far ahead of the truth, so the share is their geometric mean.
        let share_of_boards = worked / (worked + boards_left as f64);
        let share_of_time = elapsed / self.seconds;
        let trust = ((share_of_boards * share_of_time).sqrt() / TRUSTED_SHARE).min(1.0);
        Some(planned_left * (1.0 - trust + trust * slowness))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOARDS: u64 = 1_000_000;
    const TEN_HOURS: Forecast = Forecast { boards: BOARDS, seconds: 36_000.0, later_seconds: 0.0 };

    fn is_within_twice(said: f64, truth: f64) -> bool {
        (0.5..=2.0).contains(&(said / truth))
    }

    #[test]
    fn a_quick_or_slow_start_follows_the_plan() {
        // At the speed of the first of these, all would be done in 17 minutes.
        for (elapsed, worked) in [(10.0, BOARDS / 100), (10.0, 0), (10.0, 1)] {
            let said = TEN_HOURS.seconds_left(elapsed, worked, BOARDS - worked).unwrap();
            assert!(is_within_twice(said, TEN_HOURS.seconds), "{said} after {worked} boards");
        }
    }

    #[test]
    fn after_a_twentieth_the_measured_speed_corrects_a_wrong_plan() {
        for slowness in [1.0 / 3.0, 1.0, 3.0, 20.0] {
            for twentieths in 1..20 {
                let whole = slowness * TEN_HOURS.seconds;
                let elapsed = whole * twentieths as f64 / 20.0;
                let worked = BOARDS * twentieths / 20;
                let said = TEN_HOURS.seconds_left(elapsed, worked, BOARDS - worked).unwrap();
                assert!(is_within_twice(said, whole - elapsed), "{said} at {twentieths}/20, {slowness}");
            }
        }
    }

    #[test]
    fn a_plan_that_is_overtaken_before_any_work_shows_says_nothing() {
        assert_eq!(TEN_HOURS.seconds_left(2.0 * TEN_HOURS.seconds, 0, BOARDS), None);
    }

    #[test]
    fn later_work_counts_at_the_same_speed() {
        let forecast = Forecast { boards: 100, seconds: 10.0, later_seconds: 30.0 };
        assert_eq!(forecast.seconds_left(10.0, 50, 50), Some(70.0));
    }
}
