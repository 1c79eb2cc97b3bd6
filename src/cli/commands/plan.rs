//! `plan`: the cost of the command line that follows it.

use std::process::ExitCode;

use library::runs::{OddsQuestion, Runner, VerdictQuestion, odds};
use library::{Plan, Player, Result};

use super::ask::{Ask, open_with_the_record};
use super::count::Count;
use super::survey::SurveyArgs;
use crate::cli::flags::Flags;
use crate::cli::invocation::Invocation;
use crate::cli::output;
use crate::cli::words::common::{self, Words};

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
    /// The cost of each row of a survey, and of all
    Survey(SurveyArgs),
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
    /// Whether it names no command, and has an option or a player that only `odds` takes.
    pub fn implies_odds(&self) -> bool {
        let has_option = odds::Options { largest: None, ..self.odds.0.clone() } != Default::default();
        let player = self.unnamed.line.request.0.setup.player.as_deref();
        let is_random = player.is_some_and(|player| player.parse() == Ok(Player::Random));
        self.named.is_none() && (has_option || is_random)
    }

    pub fn run(self, invocation: &Invocation) -> Result<ExitCode> {
        match self.named.unwrap_or(Planned::Verdict(self.unnamed)) {
            Planned::Verdict(WithRanks { line, ranks }) => plan(&line, ranks),
            Planned::Odds(WithRanks { line, ranks }) => plan(&line, ranks),
            Planned::Count(WithRanks { line, ranks }) => plan(&line.ask, ranks),
            Planned::Survey(survey) => survey.plan(invocation),
        }
    }
}

fn plan<Q: Words>(line: &Ask<Q>, ranks: u64) -> Result<ExitCode> {
    let Flags(request) = &line.request;
    let question = request.question()?;
    let runner = Runner::new(&request.limits)?;
    open_with_the_record(&question, &line.printing);
    let plan = Plan::new(&question, &request.preferences, &line.out.folder_for(&question), &runner, ranks)?;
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
