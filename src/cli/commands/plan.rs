//! `plan`: the cost of the command line that follows it.

use std::process::ExitCode;

use library::{OddsQuestion, Plan, Question, Request, Result, Runner, VerdictQuestion, odds};

use super::ask::Ask;
use super::count::Count;
use crate::cli::flags::Flags;
use crate::cli::output;
use crate::cli::words::common;

// With no command's name it plans a verdict, or odds if it is given one of their options.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct PlanArgs {
    #[command(flatten)]
    unnamed: WithRanks<Ask<VerdictQuestion>>,
    #[command(flatten)]
    odds: Flags<odds::Options>,
    #[command(subcommand)]
    named: Option<Planned>,
}

#[derive(clap::Subcommand)]
enum Planned {
    /// The cost of a verdict
    Verdict(WithRanks<Ask<VerdictQuestion>>),
    /// The cost of odds
    Odds(WithRanks<Ask<OddsQuestion>>),
    /// The cost of a count
    Count(WithRanks<Count>),
}

#[derive(clap::Args)]
#[group(skip)]
struct WithRanks<A: clap::Args> {
    #[command(flatten)]
    line: A,
    /// Nodes like this one that share a sweep, one rank each
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Running")]
    ranks: u64,
}

impl PlanArgs {
    pub fn run(self) -> Result<ExitCode> {
        let WithRanks { line, ranks } = &self.unnamed;
        match &self.named {
            Some(Planned::Verdict(WithRanks { line, ranks })) => plan(&line.request.0, line, *ranks),
            Some(Planned::Odds(WithRanks { line, ranks })) => plan(&line.request.0, line, *ranks),
            Some(Planned::Count(WithRanks { line, ranks })) => plan(&line.ask.request.0, &line.ask, *ranks),
            None if self.odds.0 == Default::default() => plan(&line.request.0, line, *ranks),
            None => {
                let Request { setup, limits, .. } = line.request.0.clone();
                plan(
                    &Request::<OddsQuestion> { setup, limits, options: self.odds.0, ..Request::default() },
                    line,
                    *ranks,
                )
            }
        }
    }
}

/// `line` says where the run would go, and how to print.
fn plan<Q: Question>(request: &Request<Q>, line: &Ask<impl Question>, ranks: u64) -> Result<ExitCode> {
    let (question, runner) = (request.question()?, Runner::new(&request.limits)?);
    let folder = line.out.folder(&question.spelling().folder_name());
    let plan = Plan::new(&question, &request.preferences, &folder, &runner, ranks)?;
    if line.printing.json {
        output::print_json(&plan)
    } else {
        output::print_paragraphs(in_words(plan).map(Some))
    }?;
    Ok(ExitCode::SUCCESS)
}

fn in_words(Plan { cost, fits, shortages, threads, ranks, rules, command, .. }: Plan) -> [String; 3] {
    let fit = if fits { "It fits".into() } else { format!("It does not fit: {}", shortages.join("; ")) };
    let threads = common::counted(threads as u64, "thread");
    let nodes = match (ranks, cost.method.as_str()) {
        (1, _) => format!("Planned for {threads}."),
        (_, "sweep" | "coarse") => format!(
            "Planned for {ranks} nodes of {threads} on a network of 100 Gbit/s. The memory and the disk are those of each."
        ),
        _ => "Only sweeps are shared among ranks, so this runs on the first node alone.".into(),
    };
    [
        format!("{}\n{fit}. {nodes}", cost.line()),
        format!("For: {command}\n{}", common::rules(&rules)),
        cost.basis,
    ]
}
