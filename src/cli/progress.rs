//! Progress on stderr: figures that update in place on a terminal, and a plain line now and then elsewhere.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use library::runs::{Observer, Task, lock};

use super::output;

/// Log lines start at the first of these intervals and slow down to the second.
const LOG_INTERVALS: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(10));

pub struct ProgressDisplay {
    is_quiet: bool,
    /// `None` between pieces of work.
    shown: Mutex<Option<Shown>>,
}

struct Shown {
    bar: ProgressBar,
    last_logged: Instant,
    log_interval: Duration,
}

impl ProgressDisplay {
    pub fn new(is_quiet: bool) -> Self {
        Self { is_quiet, shown: Mutex::default() }
    }

    fn print(&self, text: &str) {
        match &*lock(&self.shown) {
            Some(Shown { bar, .. }) => bar.suspend(|| output::remark(text)),
            None => output::remark(text),
        }
    }
}

impl Observer for ProgressDisplay {
    fn progress(&self, task: &Task, done: u64) {
        let Some(figures) = describe(task, done).filter(|_| !self.is_quiet) else { return };
        let mut shown = lock(&self.shown);
        let Shown { bar, last_logged, log_interval } = shown.get_or_insert_with(|| Shown {
            bar: ProgressBar::new(1),
            last_logged: Instant::now(),
            log_interval: LOG_INTERVALS.0,
        });
        if !bar.is_hidden() {
            // The figures have lines of their own, so that a narrow terminal cuts none of them off.
            let template = if task.total.is_some() { "{msg}\n{wide_bar}" } else { "{msg}" };
            bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
            bar.set_length(task.total.unwrap_or(u64::MAX));
            bar.set_position(done);
            bar.set_message(output::wrapped(&figures));
        } else if last_logged.elapsed() >= *log_interval {
            output::remark(&format!("{}: {figures}", task.name));
            (*last_logged, *log_interval) = (Instant::now(), (2 * *log_interval).min(LOG_INTERVALS.1));
        }
    }

    fn rest(&self) {
        lock(&self.shown).take().inspect(|shown| shown.bar.finish_and_clear());
    }

    fn note(&self, text: &str) {
        if !self.is_quiet {
            self.print(text);
        }
    }

    fn warning(&self, text: &str) {
        self.print(&format!("warning: {text}"));
    }

    fn shows_notes(&self) -> bool {
        !self.is_quiet
    }
}

fn describe(task: &Task, done: u64) -> Option<String> {
    let rate = (done - task.done_before_start) as f64 / task.started?.elapsed().as_secs_f64();
    let left = task
        .time_left
        .map_or("time left unknown".into(), |left| format!("about {:#} left", HumanDuration(left)));
    let detail = if task.detail.is_empty() { String::new() } else { format!(", {}", task.detail) };
    Some(format!("{:.1} M/s, {left}, {} boards{detail}", rate / 1e6, HumanCount(done)))
}
