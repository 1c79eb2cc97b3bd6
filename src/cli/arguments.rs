//! Turns the arguments into a typed command.
//!
//! If they name a config file, its values become the defaults of the command's flags, and the arguments are
//! parsed again. So every flag is a config key, both are checked by the same code, and flags override the file.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, CommandFactory, FromArgMatches};
use library::runs::Survey;
use library::runs::survey::Axes;
use library::settings::{Config, Setting, Settings, Setup};

use super::commands::Command;
use super::flags::CONFIG;

pub enum Refusal {
    /// Also a request for the help or the version.
    Flags(clap::Error),
    Config(library::Error),
}

/// The command, and for a survey the part of its config that may hold lists.
pub fn parse(arguments: &[OsString]) -> Result<(Command, Option<Config>), Refusal> {
    let matches = match Command::command().try_get_matches_from(arguments) {
        // A rule that no verdict takes, such as `--formation`, also says which question is to be planned.
        Err(error) if error.kind() == ErrorKind::UnknownArgument && arguments[1] == "plan" => {
            let named = ["odds", "count"].map(|command| with_planned(arguments, command));
            let is_taken = |line: &&Vec<OsString>| Command::command().try_get_matches_from(*line).is_ok();
            return named.iter().find(is_taken).map_or(Err(Refusal::Flags(error)), |line| parse(line));
        }
        matches => matches.map_err(Refusal::Flags)?,
    };
    let (mut definition, mut lists) = (Command::command(), None);
    apply_config(&mut definition, &matches, &mut lists).map_err(Refusal::Config)?;
    let command =
        definition.try_get_matches_from(arguments).and_then(|matches| Command::from_arg_matches(&matches));
    match command.map_err(Refusal::Flags)? {
        // Parsed again as `plan odds`, each flag means what it means to `odds`, or is refused as it is there.
        Command::Plan(plan) if plan.implies_odds() => parse(&with_planned(arguments, "odds")),
        command => Ok((command, lists)),
    }
}

/// A command line of `plan`, with the name of the planned command put in.
fn with_planned(arguments: &[OsString], command: &str) -> Vec<OsString> {
    let (up_to_plan, flags) = arguments.split_at(2);
    [up_to_plan, &[command.into()], flags].concat()
}

fn apply_config(
    command: &mut clap::Command,
    matches: &ArgMatches,
    lists: &mut Option<Config>,
) -> library::Result<()> {
    if let Some((name, matches)) = matches.subcommand() {
        return apply_config(command.find_subcommand_mut(name).expect("it was matched"), matches, lists);
    }
    let Ok(Some(path)) = matches.try_get_one::<PathBuf>(CONFIG) else { return Ok(()) };
    let keys = Vec::from_iter(command.get_arguments().filter_map(Arg::get_long).filter(|&key| key != CONFIG));
    let settings = [library::settings::every_setting(), Axes::declared()].concat();
    let mut config = Config::read(path, &keys, &settings)?;

    let is_given = |setting: &Setting| {
        matches.ids().any(|id| id == setting.key)
            && matches.value_source(setting.key) == Some(ValueSource::CommandLine)
    };
    if config.is_empty() && !Setup::declared().iter().any(is_given) {
        return Err(config.fault("it sets nothing. For the classic game, write board = \"4x4\" in it"));
    }
    settings.iter().filter(|setting| is_given(setting)).for_each(|flag| config.override_by(flag));
    if command.get_name() == Survey::COMMAND {
        *lists = Some(config.split_off(&Vec::from_iter(Axes::declared().iter().map(|axis| axis.key))));
    }
    let texts = config.texts()?;
    *command =
        command.clone().mut_args(|flag| match texts.iter().find(|(key, _)| flag.get_long() == Some(key)) {
            Some((_, text)) if flag.get_action().takes_values() => flag.default_value(text),
            Some((_, switch)) => flag.default_value(switch.to_lowercase()),
            None => flag,
        });
    Ok(())
}
