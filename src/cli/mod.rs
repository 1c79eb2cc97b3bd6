//! Arguments become a validated request, then a library call, then output. No game logic lives here.

#[cfg(feature = "mpi")]
mod cluster;
mod commands;
mod config;
mod draw;
mod flags;
mod limits;
mod odds_text;
mod output;
mod position_list;
mod progress;
mod screen;
mod settings;
mod survey;
mod verdict_text;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{ArgMatches, Command};

pub use commands::{ask_odds, ask_verdict};
pub use limits::{Limits, memory};
use output::{BAD_USAGE, FAILED};
use runtime::error::{Error, Result};
use runtime::exchange::Exchange;
pub use settings::Settings;

/// Runs one command line, whose first item is the program's name.
///
/// The status is 0 for an answer either way, 1 for a failure, 2 for bad usage and 3 for a stop
/// without an answer. A command that computes takes over SIGINT and SIGTERM for the process.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    #[cfg(feature = "mpi")]
    return cluster::run(|exchange| run_with(arguments, exchange));
    #[cfg(not(feature = "mpi"))]
    run_with(arguments, None)
}

fn run_with(
    arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>,
    exchange: Option<Arc<dyn Exchange>>,
) -> ExitCode {
    let matches = match command().try_get_matches_from(arguments) {
        Ok(matches) => matches,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() { BAD_USAGE } else { 0 });
        }
    };
    dispatch(&matches, exchange).unwrap_or_else(|error| {
        output::remark(&format!("error: {error}"));
        ExitCode::from(if let Error::Usage(_) = error { BAD_USAGE } else { FAILED })
    })
}

fn command() -> Command {
    Command::new("solve2048")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help("Exit status: 0 answered, 1 failed, 2 bad usage or input, 3 stopped without an answer.")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .subcommands(commands::all().into_iter().map(|(command, _)| command))
}

fn dispatch(matches: &ArgMatches, exchange: Option<Arc<dyn Exchange>>) -> Result<ExitCode> {
    let (name, matches) = matches.subcommand().expect("a command is required");
    let (command, action) = commands::named(name);
    let mut settings = Settings::new(&command, matches)?;
    settings.exchange = exchange;
    action(&settings)
}
