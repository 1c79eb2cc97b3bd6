use std::path::Path;
use std::process::ExitCode;

use clap::Command;
use serde_json::json;

use super::{count, odds, verdict};
use crate::cli::flags::{self, Flag, arg};
use crate::cli::limits::Limits;
use crate::cli::output;
use crate::cli::settings::Settings;
use crate::forecast::{self, Cost, LONG_SECONDS, Machine};
use runtime::control::bytes_in_words;
use runtime::error::{Error, Result};

const RANKS: Flag = ("ranks", "N", "Nodes like this one that share a sweep, one rank each [default: 1]");
const MOST_RANKS: u64 = 1 << 16;

/// It takes the line of the command that it plans, and with no command's name that of `verdict`.
pub fn command() -> Command {
    let planned = |command: Command| command.arg(arg(RANKS));
    planned(verdict::command())
        .name("plan")
        .about("What would this run cost? Put it before a verdict, odds or count command")
        .args(odds::QUESTION.map(arg))
        .subcommands([verdict::command(), odds::command(), count::command()].map(planned))
        .args_conflicts_with_subcommands(true)
}

pub fn run(settings: &Settings) -> Result<ExitCode> {
    let (limits, ranks) = (Limits::embedded(settings)?, settings.number("ranks")?.unwrap_or(1));
    if !(1..=MOST_RANKS).contains(&ranks) {
        return Err(Error::Usage(format!("ranks: give 1 to {MOST_RANKS}, not {ranks}")));
    }
    let machine = Machine { ranks, ..limits.machine() };
    let is_for_odds = odds::QUESTION.iter().any(|(key, ..)| settings.path(key).is_some());
    let (cost, spelling, rules) = limits.apply(|_, _| match settings.path(flags::SUBCOMMAND) {
        Some(name) if name == Path::new("count") => of_odds(count::question(settings)?, &machine),
        name if is_for_odds || name == Some("odds".into()) => of_odds(odds::question(settings)?, &machine),
        _ => {
            let (question, wish) = verdict::ask(settings)?;
            Ok((forecast::of_verdict(&question, wish, &machine)?, question.spelling(), question.setup))
        }
    })?;
    let free_disk = free_disk(&settings.out(&spelling.folder_name()));
    let lacks =
        [("memory", cost.least_memory_bytes, Some(machine.memory)), ("disk", cost.disk_bytes, free_disk)];
    let lacks = lacks.into_iter().filter_map(|(what, needed, there)| {
        let there = there.filter(|&there| there < needed)?;
        Some(format!("it needs {} of {what}, and has {}", bytes_in_words(needed), bytes_in_words(there)))
    });
    let lacks = Vec::from_iter(lacks);
    if settings.is_on("json")? {
        let mut json = json!(cost);
        let more = json!({
            "fits": lacks.is_empty(), "memory_limit_bytes": machine.memory, "free_disk_bytes": free_disk,
            "threads": machine.threads, "ranks": ranks, "rules": rules, "command": spelling.command(),
        });
        more.as_object().into_iter().flatten().for_each(|(key, value)| json[key] = value.clone());
        return output::print_json(&json).map(|()| ExitCode::SUCCESS);
    }
    let fit =
        if lacks.is_empty() { "It fits".into() } else { format!("It does not fit: {}", lacks.join("; ")) };
    let nodes = match (ranks, cost.method.as_str()) {
        (1, _) => format!("Planned for {} threads.", machine.threads),
        (_, "sweep" | "coarse") => format!(
            "Planned for {ranks} nodes of {} threads on a network of 100 Gbit/s. Each needs all of that memory, and only the first the disk.",
            machine.threads
        ),
        _ => "Only sweeps are shared among ranks, so this runs on the first node alone.".into(),
    };
    let words = [
        format!("{}\n{fit}. {nodes}", cost.line()),
        format!("For: {}\n{}", spelling.command(), output::rules(&rules)),
        cost.basis,
    ];
    output::print(&output::paragraphs(words.map(Some))).map(|()| ExitCode::SUCCESS)
}

fn of_odds(
    question: crate::odds::Question,
    machine: &Machine,
) -> Result<(Cost, crate::spelling::Spelling, rules::Setup)> {
    Ok((forecast::of_odds(&question, machine)?, question.spelling(), question.setup))
}

/// Tells `note` the cost of a long run. A short one is not held up by measuring the machine.
pub fn announce(
    limits: &Limits,
    folder: &Path,
    note: &dyn Fn(&str),
    cost: impl Fn(&Machine) -> Result<Cost>,
) -> Result<()> {
    let machine = limits.machine();
    if limits.has_room_to_plan() && cost(&Machine { is_measured: false, ..machine })?.seconds > LONG_SECONDS {
        let measured = cost(&machine)?;
        if measured.seconds > LONG_SECONDS {
            note(&format!("plan: {}", measured.line()));
        }
        if let Some(free) = free_disk(folder).filter(|&free| free < measured.disk_bytes) {
            note(&format!("it may fill the disk, which has {} free", bytes_in_words(free)));
        }
    }
    Ok(())
}

/// On the disk that this folder would be on.
fn free_disk(folder: &Path) -> Option<u64> {
    std::path::absolute(folder).ok()?.ancestors().find_map(|path| fs4::available_space(path).ok())
}
