//! The options that commands share. A flag is defined once, for the command line, the help and the config keys.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Command, value_parser};

pub const CONFIG: &str = "CONFIG";
pub const SUBCOMMAND: &str = "COMMAND";
pub const RUN_DIR: &str = "RUN_DIR";

/// The key, the name of its value (empty for a switch), and its help.
pub type Flag = (&'static str, &'static str, &'static str);

pub const RULES: [Flag; 8] = [
    ("board", "RxC", "Rows x columns, 2 to 25 cells [default: 4x4]"),
    ("target", "TILE", "A power of two, 4 to 2^26 [default: 2048]"),
    ("spawn", "WEIGHTS", "Values with weights; `2` is always a 2 [default: 2:0.9,4:0.1]"),
    ("spawn-sequence", "VALUES", "Values in a repeating order, such as 2,4, instead of --spawn"),
    ("spawn-cells", "CELLS", "any or border [default: any]"),
    ("start-tiles", "N", "Tiles in the opening [default: 2]"),
    ("loss", "RULE", "no-move, or board-full: lost once a spawn fills the board [default: no-move]"),
    ("from", "POSITION", "Start here: \"2 4 . / . 8 .\", a JSON list, a code, a saved game, or @FILE"),
];

pub const OUT: Flag = ("out", RUN_DIR, "The run folder [default: under results/, named after the question]");
pub const JSON: Flag = ("json", "", "Print one JSON object");
pub const THREADS: Flag = ("threads", "N", "[default: one a core]");
pub const MEMORY: Flag = ("memory", "SIZE", "Such as 8G or 500M [default: 80% of what is free]");
pub const QUIET: Flag = ("quiet", "", "Show no progress");

pub const RUNNING: [Flag; 6] = [
    THREADS,
    MEMORY,
    ("time-limit", "TIME", "Save and stop after this long, such as 90s or 2h"),
    ("checkpoint-every", "TIME", "Work between checkpoints [default: 40s]"),
    QUIET,
    JSON,
];

/// A command that takes a config file and the rules.
pub fn with_rules(command: Command) -> Command {
    command
        .arg(positional(CONFIG, "A TOML file whose keys are the flags' names. Flags override it"))
        .next_help_heading("Rules")
        .args(RULES.map(arg))
}

/// A command that works in a run folder.
pub fn with_running(command: Command) -> Command {
    command.next_help_heading("Running").arg(arg(OUT)).args(RUNNING.map(arg))
}

/// What a config for this command may set.
pub fn keys(command: &Command) -> Vec<&str> {
    command.get_arguments().filter_map(Arg::get_long).collect()
}

pub fn run_dir() -> Arg {
    positional(RUN_DIR, "The run folder").required(true)
}

pub fn positional(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_parser(value_parser!(OsString)).help(help)
}

pub fn arg((key, value_name, help): Flag) -> Arg {
    let arg = Arg::new(key).long(key).help(help).value_parser(value_parser!(OsString)).action(ArgAction::Set);
    match value_name {
        "" => arg.num_args(0).default_missing_value("true"),
        // A position may start with an empty cell, written `-`.
        _ => arg.value_name(value_name).allow_hyphen_values(key == "from").allow_negative_numbers(true),
    }
}
