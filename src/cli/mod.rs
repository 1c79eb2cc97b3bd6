//! The command line: arguments become a typed request, the library answers it, and the answer is printed.

mod arguments;
#[cfg(feature = "mpi")]
mod cluster;
mod commands;
mod draw;
mod flags;
mod games;
mod invocation;
mod output;
mod progress;
mod screen;
mod words;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use arguments::Refusal;
use invocation::Invocation;
use output::{BAD_USAGE, FAILED};
use runtime::exchange::Exchange;

/// Runs one command line, whose first item is the program's name.
///
/// The status is 0 for an answer either way, 1 for a failure, 2 for bad usage and 3 for a stop
/// without an answer. A command that computes takes over SIGINT, SIGTERM and SIGHUP for the process.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    let arguments = Vec::from_iter(arguments.into_iter().map(Into::into));
    #[cfg(feature = "mpi")]
    return cluster::run(|exchange| run_with(&arguments, exchange));
    #[cfg(not(feature = "mpi"))]
    run_with(&arguments, None)
}

fn run_with(arguments: &[OsString], exchange: Option<Arc<dyn Exchange>>) -> ExitCode {
    let outcome = match arguments::parse(arguments) {
        Ok((command, lists)) => command.run(&Invocation { exchange, lists }),
        Err(Refusal::Config(error)) => Err(error),
        Err(Refusal::Flags(error)) => {
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() { BAD_USAGE } else { 0 });
        }
    };
    outcome.unwrap_or_else(|error| {
        output::remark(&format!("error: {error}"));
        ExitCode::from(if error.is_refusal() { BAD_USAGE } else { FAILED })
    })
}
