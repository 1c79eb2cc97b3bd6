//! The flags with which `best`, `review` and `play` do without a run.

use clap::Arg;
use library::settings::{Settings, Setup, Topic, with_positions_read};
use library::{Advisor, Effort, Error, Result, Tile};

use crate::cli::flags::{Flags, hide_rules_unless};

pub const HEADING: &str = "Without a run";

#[derive(clap::Args)]
#[group(skip)]
pub struct NoRun {
    #[command(flatten)]
    rules: Flags<Setup>,
    /// The boards that the look-ahead visits for each position [default: 100000, or 10000 for an agent]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=100_000_000))]
    effort: Option<u64>,
}

/// For `Command::mut_args`: gives `--target` this help, and hides the rules that the command has no use for.
pub fn describe(target: &'static str, unused: &'static [&'static str]) -> impl Fn(Arg) -> Arg {
    move |flag| match flag.get_id().as_str() {
        key if unused.contains(&key) => flag.hide(true),
        "target" => flag.help(target).help_heading(None),
        _ if flag.get_help_heading() == Some("Rules") => {
            hide_rules_unless(Topic::Count)(flag).help_heading(HEADING)
        }
        _ => flag,
    }
}

impl NoRun {
    pub fn setup(&self) -> &Setup {
        &self.rules.0
    }

    pub fn effort(&self) -> Option<Effort> {
        self.effort.map(Effort::Boards)
    }

    /// The rules that were given replace those of `base`.
    pub fn advisor(&self, mut base: Setup, usual: Effort) -> Result<Advisor> {
        let given = with_positions_read(self.setup())?;
        if given.spawn.is_some() || given.spawn_sequence.is_some() {
            base = Setup { spawn: None, spawn_sequence: None, ..base };
        }
        for (setting, text) in given.texts().into_iter().filter(|(_, text)| text.is_some()) {
            base.store(setting.key, text.as_deref()).map_err(Error::usage)?;
        }
        Advisor::looking_ahead(&base, self.effort().unwrap_or(usual))
    }

    /// For use with a run, which has its own rules. `--target` picks among its proofs.
    pub fn only_target(&self) -> Result<Option<Tile>> {
        let mut given = self.setup().texts().into_iter().filter(|(_, text)| text.is_some());
        match given.find(|(setting, _)| setting.key != "target") {
            Some((setting, _)) => Err(Error::Usage(format!(
                "--{} cannot be used with a run, which has its own rules",
                setting.key
            ))),
            None => self.setup().target.map(Tile::try_from).transpose().map_err(Error::Usage),
        }
    }

    /// Fails if `--effort` was given. `instead` completes "--effort cannot be used".
    pub fn refuse_effort(&self, instead: &str) -> Result<()> {
        self.effort.map_or(Ok(()), |_| Err(Error::Usage(format!("--effort cannot be used {instead}"))))
    }

    pub fn refuse_from(&self, why: &str) -> Result<()> {
        self.setup().from.as_ref().map_or(Ok(()), |_| Err(Error::Usage(format!("from: {why}"))))
    }
}
