//! What a whole survey would cost.

use std::time::Duration;

use serde::Serialize;

use crate::plan::Plan;

#[derive(Serialize)]
pub struct SurveyPlan {
    pub rows: Vec<Plan>,
    /// Of all rows, with no time limit.
    pub seconds: f64,
    /// Rows run one at a time, so this is the most of any.
    pub memory_bytes: u64,
    /// Every row keeps its files, so this is the sum.
    pub disk_bytes: u64,
    pub fits: bool,
    pub rows_past_time_limit: usize,
}

impl SurveyPlan {
    /// `time_limit` is for each row.
    pub fn new(rows: Vec<Plan>, time_limit: Duration) -> Self {
        let costs = || rows.iter().map(|row| &row.cost);
        let disk_bytes = costs().fold(0u64, |sum, cost| sum.saturating_add(cost.disk_bytes));
        let has_room = |row: &Plan| row.fits && row.free_disk_bytes.is_none_or(|free| disk_bytes <= free);
        Self {
            seconds: costs().map(|cost| cost.seconds).sum(),
            memory_bytes: costs().map(|cost| cost.memory_bytes).max().unwrap_or(0),
            disk_bytes,
            fits: rows.iter().all(has_room),
            rows_past_time_limit: costs().filter(|cost| cost.seconds > time_limit.as_secs_f64()).count(),
            rows,
        }
    }
}
