//! The flags that commands share. Those of rules, options and limits are made from their declarations.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use library::runs::{Askable, Limits};
use library::settings::{Form, Setting, Settings, Setup, Topic};

/// The id of the argument that names a config file.
pub const CONFIG: &str = "config";
const RUNNING: &str = "Running";

/// A flag for each of a group of settings.
pub struct Flags<S>(pub S);

#[derive(Args)]
#[group(skip)]
pub struct Printing {
    /// Show no progress
    #[arg(long, help_heading = RUNNING)]
    pub quiet: bool,
    /// Print one JSON object
    #[arg(long, help_heading = RUNNING)]
    pub json: bool,
}

#[derive(Args)]
#[group(skip)]
pub struct Out {
    /// The run folder [default: under results/, named after the question]
    #[arg(long, value_name = "RUN_DIR", help_heading = RUNNING)]
    out: Option<PathBuf>,
}

impl Out {
    pub fn folder_for(&self, question: &impl Askable) -> PathBuf {
        self.out.clone().unwrap_or_else(|| library::runs::usual_folder(question))
    }

    pub fn folder(&self, usual_name: &str) -> PathBuf {
        self.out.clone().unwrap_or_else(|| Path::new("results").join(usual_name))
    }
}

/// For `Command::mut_args`: keeps the rules of other topics out of the help.
pub fn hide_rules_unless(topic: Topic) -> impl Fn(Arg) -> Arg {
    move |flag| {
        let is_foreign =
            Setup::declared().iter().any(|rule| flag.get_id() == rule.key && !rule.is_for(topic));
        if is_foreign { flag.hide(true) } else { flag }
    }
}

impl<S: Settings> Args for Flags<S> {
    fn augment_args(command: Command) -> Command {
        // `plan` takes the options of two kinds of question, which have some in common.
        let is_new = |setting: &Setting| command.get_arguments().all(|flag| flag.get_id() != setting.key);
        let settings = Vec::from_iter(S::declared().into_iter().filter(is_new));
        command.args(settings.iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: Settings> FromArgMatches for Flags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self(S::default());
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for Setting { key, .. } in S::declared() {
            if let Some(text) = matches.get_one::<String>(key) {
                let stored = self.0.store(key, Some(text));
                stored.map_err(|why| clap::Error::raw(ErrorKind::ValueValidation, format!("{why}\n")))?;
            }
        }
        Ok(())
    }
}

fn flag(setting: &Setting) -> Arg {
    let is_among =
        |group: Vec<Setting>| group.iter().any(|each| (each.key, each.help) == (setting.key, setting.help));
    let heading = match () {
        () if is_among(Setup::declared()) => "Rules",
        () if setting.is_for_sweeps => "Shaping a sweep",
        () if is_among(Limits::declared()) => RUNNING,
        () => "Question",
    };
    let default = setting.default.map_or(String::new(), |text| format!(" [default: {text}]"));
    let flag = Arg::new(setting.key)
        .long(setting.key)
        .help(format!("{}{default}", setting.help))
        .help_heading(heading)
        .action(ArgAction::Set)
        .value_parser(AnyText(setting.words))
        .hide_possible_values(!setting.words.is_empty());
    match setting.form {
        Form::Switch => flag.num_args(0).default_missing_value("true"),
        Form::SwitchOrValue => flag
            .value_name(setting.value_name)
            .num_args(0..=1)
            .default_missing_value("true")
            .allow_negative_numbers(true),
        // A position may start with an empty cell, written `-`.
        Form::Position => flag.value_name(setting.value_name).allow_hyphen_values(true),
        Form::Plain | Form::Numbers => flag.value_name(setting.value_name).allow_negative_numbers(true),
    }
}

/// Offers these words to shell completions, but lets any text through: the setting itself reads other spellings.
#[derive(Clone)]
struct AnyText(&'static [&'static str]);

impl TypedValueParser for AnyText {
    type Value = String;

    fn parse_ref(&self, _: &Command, _: Option<&Arg>, value: &OsStr) -> Result<String, clap::Error> {
        Ok(value.to_string_lossy().into())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        (!self.0.is_empty()).then(|| Box::new(self.0.iter().map(PossibleValue::new)) as _)
    }
}
