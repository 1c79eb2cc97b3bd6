//! Progress on stderr: a bar on a terminal, plain lines elsewhere.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};

use runtime::control::{Progress, Task};

const TICK: Duration = Duration::from_millis(200);
/// Log lines start at the first of these intervals and slow down to the second.
const LOG_INTERVALS: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(10));

/// Runs `work`, which is given a way to print a note.
pub fn show<T>(progress: &Progress, is_quiet: bool, work: impl FnOnce(&(dyn Fn(&str) + Sync)) -> T) -> T {
    if is_quiet {
        return work(&|_| ());
    }
    let style = ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new(1).with_style(style);
    let note = |text: &str| bar.suspend(|| drop(writeln!(io::stderr(), "{text}")));
    std::thread::scope(|scope| {
        let (working, stopped) = mpsc::channel::<()>();
        let bar = &bar;
        scope.spawn(move || {
            let (mut logged, mut interval) = (Instant::now(), LOG_INTERVALS.0);
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let (task, done) = progress.read();
                let Some(figures) = describe(&task, done) else { continue };
                if !bar.is_hidden() {
                    bar.set_length(task.total.unwrap_or(u64::MAX));
                    bar.set_position(done);
                    bar.set_message(figures);
                } else if logged.elapsed() >= interval {
                    note(&format!("{}: {figures}", task.name));
                    (logged, interval) = (Instant::now(), (2 * interval).min(LOG_INTERVALS.1));
                }
            }
        });
        let result = work(&note);
        drop(working);
        bar.finish_and_clear();
        result
    })
}

fn describe(task: &Task, done: u64) -> Option<String> {
    let rate = (done - task.done_before_start) as f64 / task.started?.elapsed().as_secs_f64();
    // A pass ends early at an empty layer, and skips what is lost, so this is an upper bound.
    let left =
        task.total.and_then(|total| Duration::try_from_secs_f64(total.checked_sub(done)? as f64 / rate).ok());
    let left =
        left.map_or("time left unknown".into(), |left| format!("up to {:#} left", HumanDuration(left)));
    let detail = if task.detail.is_empty() { String::new() } else { format!(", {}", task.detail) };
    Some(format!("{:.1} M/s, {left}, {} afterstates{detail}", rate / 1e6, HumanCount(done)))
}
