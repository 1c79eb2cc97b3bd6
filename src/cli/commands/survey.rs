//! `survey`: one question over a grid of rules.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use library::Result;
use library::answers::RowStatus;
use library::runs::survey::{Axes, CSV, SurveyPlan, USUAL_TIME_LIMIT};
use library::runs::verdict::Preferences;
use library::runs::{Limits, Runner, Survey};
use library::settings::{Form, Settings};

use crate::cli::flags::{CONFIG, Flags, Out, Printing};
use crate::cli::invocation::Invocation;
use crate::cli::output::{self, quoted};
use crate::cli::words::{self, common};

#[derive(clap::Args)]
#[command(mut_arg("time-limit", |limit| limit.help("For each row [default: 60s]")))]
pub struct SurveyArgs {
    /// A TOML file in which any rule, and the question, may be a list
    #[arg(id = CONFIG, value_name = "CONFIG")]
    config: PathBuf,
    /// Write a certificate for each guaranteed tile
    #[arg(long)]
    certificate: bool,
    #[command(flatten)]
    fixed: Flags<Axes>,
    #[command(flatten)]
    limits: Flags<Limits>,
    #[command(flatten)]
    out: Out,
    #[command(flatten)]
    printing: Printing,
}

impl SurveyArgs {
    pub fn run(&self, invocation: &Invocation) -> Result<ExitCode> {
        let (survey, folder) = self.with_its_folder(invocation)?;
        let preferences = Preferences { certificate: self.certificate.then_some(true), no_certificate: None };
        answer(survey, &folder, &preferences, (&self.limits.0, &self.printing), invocation)
    }

    pub fn plan(&self, invocation: &Invocation) -> Result<ExitCode> {
        let (survey, folder) = self.with_its_folder(invocation)?;
        let plan = SurveyPlan::new(
            survey.plans(&folder, self.certificate, &Runner::new(&self.limits.0)?)?,
            self.limits.0.time_limit.unwrap_or(USUAL_TIME_LIMIT),
        );
        match self.printing.json {
            true => output::print_json(&plan),
            false => output::print_paragraphs(words::survey::plan(&plan).map(Some)),
        }?;
        Ok(ExitCode::SUCCESS)
    }

    fn with_its_folder(&self, invocation: &Invocation) -> Result<(Survey, PathBuf)> {
        let lists = invocation.lists.as_ref().expect("a survey has a config");
        let name = self.config.file_stem().unwrap_or_default().to_string_lossy();
        let name = if name.starts_with("survey") { name.into() } else { format!("survey-{name}") };
        Ok((Survey::new(lists, &self.fixed.0, self.command())?, self.out.folder(&name)))
    }

    /// The command line that repeats the survey. Like every recorded command, it leaves out the limits.
    fn command(&self) -> String {
        // An absolute path means nothing on the machines that a result is copied to.
        let name = self.config.file_name().filter(|_| self.config.is_absolute());
        let mut command = format!("solve2048 survey {}", quoted(name.map_or(&self.config, Path::new)));
        // Even a default value matters here, as it replaces the config's list.
        for (setting, text) in self.fixed.0.texts() {
            command.extend(text.map(|text| match setting.form {
                Form::Switch => format!(" --{}", setting.key),
                _ => format!(" --{} {}", setting.key, quoted(Path::new(&text))),
            }));
        }
        command + if self.certificate { " --certificate" } else { "" }
    }
}

pub fn answer(
    survey: Survey,
    folder: &Path,
    preferences: &Preferences,
    (limits, printing): (&Limits, &Printing),
    invocation: &Invocation,
) -> Result<ExitCode> {
    let limits = Limits { time_limit: limits.time_limit.or(Some(USUAL_TIME_LIMIT)), ..limits.clone() };
    let table = survey.answer(folder, preferences, &invocation.runner(&limits, printing.quiet)?)?;
    let advice = words::survey::advice(&table);
    if printing.json {
        output::print_json(&table.to_json())?;
        advice.filter(|_| !printing.quiet).inspect(|advice| output::remark(advice));
    } else {
        let saved = format!("{}, and as {CSV} beside it", common::saved(folder));
        output::print_paragraphs([Some(words::survey::table(&table)), advice, Some(saved)])?;
    }
    Ok(output::exit_code(table.count(RowStatus::Unknown) == 0))
}
