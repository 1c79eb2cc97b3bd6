//! The command line: arguments become a typed request, the library answers it, and the answer is printed.

mod allocator;
mod arguments;
mod commands;
mod draw;
mod flags;
mod formulas;
mod games;
mod invocation;
mod output;
mod progress;
mod report;
mod screen;
mod stepper;
mod words;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use arguments::Refusal;
use invocation::Invocation;
use library::runs::cluster::Cluster;
use output::{BAD_USAGE, FAILED};

/// Runs one command line, whose first item is the program's name.
///
/// The status is 0 for an answer either way, 1 for a failure, 2 for bad usage and 3 for a stop
/// without an answer. A command that computes takes over SIGINT, SIGTERM and SIGHUP for the process.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    allocator::keep_for_reuse();
    let arguments = Vec::from_iter(arguments.into_iter().map(Into::into));
    // A launcher passes on the status of any rank that is not 0, so the other ranks report success.
    let led = library::runs::cluster::join(|cluster| run_with(&arguments, cluster), allocator::keep_within);
    led.unwrap_or_else(|error| Some(fail(error))).unwrap_or(ExitCode::SUCCESS)
}

fn run_with(arguments: &[OsString], cluster: Option<Arc<dyn Cluster>>) -> ExitCode {
    // A write past `ulimit -f` then fails like any other, and its draft is deleted.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    // A job's log should show that MPI has joined its tasks.
    if let Some(ranks) = cluster.as_ref().map(|cluster| cluster.ranks()).filter(|&ranks| ranks > 1) {
        output::remark(&format!("Running on {ranks} ranks."));
    }
    let outcome = match arguments::parse(arguments) {
        Ok((command, lists)) => command.run(&Invocation { cluster, lists }),
        Err(Refusal::Config(error)) => Err(error),
        // clap fits its help to the terminal, but not its errors.
        Err(Refusal::Flags(error)) if error.use_stderr() => {
            output::remark(error.to_string().trim_end());
            return ExitCode::from(BAD_USAGE);
        }
        Err(Refusal::Flags(error)) => {
            let _ = error.print();
            return ExitCode::SUCCESS;
        }
    };
    outcome.unwrap_or_else(fail)
}

fn fail(error: library::Error) -> ExitCode {
    output::remark(&format!("error: {error}"));
    ExitCode::from(if error.is_refusal() { BAD_USAGE } else { FAILED })
}
