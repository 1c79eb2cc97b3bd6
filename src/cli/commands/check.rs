//! `check`: verifies a certificate, by rules of the checker's own.

use std::fs::File;
use std::path::PathBuf;
use std::process::ExitCode;

use checker::{Claim, Fault, Verified};
use library::limits::parse_size;
use library::{Error, Limits, Result};
use rules::Setup;
use runtime::control::bytes_in_words;
use serde_json::json;

use crate::cli::output;
use crate::cli::words::common;

#[derive(clap::Args)]
pub struct Check {
    /// A .cert file
    certificate: PathBuf,
    /// Such as 8G or 500M [default: 80% of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(&self) -> Result<ExitCode> {
        let (path, memory) =
            (&self.certificate, Limits { memory: self.memory, ..Limits::default() }.memory()?);
        let (name, is_json) = (path.display(), self.json);
        if path.is_dir() {
            return Err(Error::Usage(format!("{name} is a folder: give one of its .cert files")));
        }
        let checked =
            File::open(path).map_err(Fault::Unreadable).and_then(|file| checker::check(file, memory));
        let (valid, reason) = match checked {
            Ok(verified) => return print(&verified, is_json).map(|()| ExitCode::SUCCESS),
            Err(Fault::Unreadable(cause)) => {
                return Err(Error::Usage(format!("cannot read {name}: {cause}")));
            }
            Err(Fault::Invalid(why)) => (Some(false), format!("INVALID: {name} proves nothing: {why}")),
            Err(Fault::TooLarge) => (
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

fn print(Verified { header, states }: &Verified, is_json: bool) -> Result<()> {
    let target = header.rules.target;
    let reason = match header.claim {
        Claim::Always => format!("VERIFIED always: {target} is reached whatever tiles appear."),
        Claim::NotAlways => format!("VERIFIED not-always: the adversary can prevent {target}."),
        Claim::Possible => {
            format!(
                "VERIFIED possible: with lucky spawns, {target} is reached in {states} {}.",
                if *states == 1 { "move" } else { "moves" }
            )
        }
    };
    if is_json {
        let mut json = json!({
            "valid": true, "verdict": header.claim, "rules": header.rules, "reason": reason, "choices": header.choices,
        });
        json[if header.claim == Claim::Possible { "moves" } else { "states" }] = json!(states);
        return output::print_json(&json);
    }
    let rules: Setup = serde_json::from_value(json!(header.rules)).expect("both have the config keys");
    let from = rules.from.clone().and_then(|position| position.try_into().ok());
    let work = format!("Checked {} choices, over {states} states.", header.choices);
    output::print_paragraphs([Some(reason), Some(common::setup_and_start(rules, from)), Some(work)])
}
