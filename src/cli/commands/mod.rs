//! The commands. Each has a file with its arguments and what it does with them.

mod ask;
mod batch;
mod best;
mod check;
mod count;
mod export;
mod manual;
mod merge;
mod plan;
mod play;
mod repeat;
mod report;
mod resume;
mod review;
mod score;
mod show;
mod simulate;
mod status;
mod survey;

use std::process::ExitCode;

use ask::Ask;
use clap::{CommandFactory, Parser};
use library::Result;
use library::runs::{BestCaseQuestion, OddsQuestion, VerdictQuestion};

use super::invocation::Invocation;

#[derive(Parser)]
#[command(name = "solve2048", version, long_version = build_in_words(), about, arg_required_else_help = true, args_override_self = true)]
#[command(
    after_help = "Exit status: 0 answered, 1 failed, 2 bad usage or input, 3 stopped without an answer."
)]
#[expect(clippy::large_enum_variant, reason = "a process has only one")]
pub enum Command {
    /// Is the target always reached, whatever tiles appear?
    Verdict(Ask<VerdictQuestion>),
    /// How likely is the target, or how high the score, under best play?
    Odds(Ask<OddsQuestion>),
    /// How many boards can be reached, up to symmetry?
    Count(count::Count),
    /// What is each move worth in this position?
    Best(best::Best),
    /// Train in the terminal, play against a proof, or measure an agent
    Play(play::Play),
    /// How good was each move of this game?
    Review(review::ReviewArgs),
    /// Do random games with the moves of a run bear out its odds?
    Simulate(simulate::Simulate),
    /// Step through a game
    Show(show::Show),
    /// Write every position and its moves' values to a file
    Export(export::Export),
    /// Does this file prove its claim?
    Check(check::CheckArgs),
    /// Does a second solver find the same layers as this sweep?
    Repeat(repeat::Repeat),
    /// With lucky spawns, how few moves can win, and how large can a tile get?
    #[command(name = "limits")]
    BestCase(Ask<BestCaseQuestion>),
    /// Which tile does a score imply, and what does a tile score?
    Score(score::Score),
    /// Can these loose tiles be merged into the target?
    Merge(merge::Merge),
    /// Ask one question over a grid of boards and rules
    Survey(survey::SurveyArgs),
    /// Make one page of the results in a folder
    Report(report::Report),
    /// What would this run cost? Put it before a verdict, odds or count command
    Plan(plan::PlanArgs),
    /// Go on with a run
    Resume(resume::Resume),
    /// How far is a run?
    Status(status::Status),
    /// Print completions for a shell
    Completions(manual::Completions),
    /// Print the man page
    Man,
    /// Print the licences of this program and of the crates in it
    Licences,
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<ExitCode> {
        match self {
            Self::Verdict(ask) => ask.run(invocation),
            Self::Odds(ask) => ask.run(invocation),
            Self::Count(count) => count.run(invocation),
            Self::Best(best) => best.run(invocation),
            Self::Play(play) => play.run(),
            Self::Review(review) => review.run(),
            Self::Show(show) => show.run(),
            Self::Simulate(simulate) => simulate.run(invocation),
            Self::Export(export) => export.run(invocation),
            Self::Check(check) => check.run(),
            Self::Repeat(repeat) => repeat.run(invocation),
            Self::BestCase(ask) => ask.run(invocation),
            Self::Score(score) => score.run(),
            Self::Merge(merge) => merge.run(),
            Self::Survey(survey) => survey.run(invocation),
            Self::Report(report) => report.run(),
            Self::Plan(plan) => plan.run(invocation),
            Self::Resume(resume) => resume.run(invocation),
            Self::Status(status) => status.run(),
            Self::Completions(completions) => completions.run(Self::command()),
            Self::Man => manual::man(Self::command()),
            Self::Licences => manual::licences(),
        }
    }
}

/// What results name in `built_from`, and the vector instructions that the engines use on this machine.
fn build_in_words() -> String {
    let library::answers::Build { version, commit, note } = library::runs::current_build();
    let instructions = format!("instructions: {}", library::runs::Vectors::detect().name());
    library::text::join(
        [version, commit.map(|commit| format!("commit {commit}")), note, Some(instructions)]
            .into_iter()
            .flatten(),
        "\n",
    )
}
