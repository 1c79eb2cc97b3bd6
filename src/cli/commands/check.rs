//! `check`: verifies a certificate, by rules of the checker's own.

use std::path::PathBuf;
use std::process::ExitCode;

use library::runs::Limits;
use library::settings::parse_size;
use library::text::bytes_in_words;
use library::{Check, Checked, Error, Result, Verdict, check_within};
use serde_json::json;

use crate::cli::output;
use crate::cli::words::common;

#[derive(clap::Args)]
pub struct CheckArgs {
    /// A .cert file
    certificate: PathBuf,
    /// Such as 8G or 500M [default: 80% of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl CheckArgs {
    pub fn run(&self) -> Result<ExitCode> {
        let (path, memory) =
            (&self.certificate, Limits { memory: self.memory, ..Limits::default() }.memory()?);
        let (name, is_json) = (path.display(), self.json);
        if path.is_dir() {
            return Err(Error::Usage(format!("{name} is a folder: give one of its .cert files")));
        }
        let (valid, reason) = match check_within(path, memory)? {
            Check::Proves(checked) => return print(&checked, is_json).map(|()| ExitCode::SUCCESS),
            Check::Invalid(why) => (Some(false), format!("INVALID: {name} proves nothing: {why}")),
            Check::TooLarge => (
                None,
                format!(
                    "NOT CHECKED: the boards of {name} need more than {} of memory. Raise --memory",
                    bytes_in_words(memory)
                ),
            ),
        };
        if is_json {
            output::print_json(&json!({ "valid": valid, "verdict": null, "rules": null, "reason": reason }))?;
        }
        output::remark(&reason);
        Ok(if valid.is_some() { ExitCode::from(output::FAILED) } else { output::exit_code(false) })
    }
}

fn print(Checked { verdict, target, setup, choices, states, .. }: &Checked, is_json: bool) -> Result<()> {
    let (claim, meaning) = match verdict {
        Verdict::Always => ("always", format!("{target} is reached whatever tiles appear")),
        Verdict::NotAlways => ("not-always", format!("the adversary can prevent {target}")),
        Verdict::Unknown => (
            "possible",
            format!("with lucky spawns, {target} is reached in {}", common::counted(*states, "move")),
        ),
    };
    let reason = format!("VERIFIED {claim}: {meaning}.");
    if is_json {
        let mut json =
            json!({ "valid": true, "verdict": claim, "rules": setup, "reason": reason, "choices": choices });
        json[if *verdict == Verdict::Unknown { "moves" } else { "states" }] = json!(states);
        return output::print_json(&json);
    }
    let from = setup.from.clone().and_then(|position| position.try_into().ok());
    let work = format!("Checked {choices} choices, over {states} states.");
    output::print_paragraphs([Some(reason), Some(common::setup_and_start(setup.clone(), from)), Some(work)])
}
