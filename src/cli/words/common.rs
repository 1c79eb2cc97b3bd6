//! The paragraphs that all answers share, and what each kind of question adds to them.

use std::path::Path;

use library::answers::{AskedRules, Start};
use library::files::RESULT;
use library::runs::{Askable, Report};
use library::settings::{Settings, Setup};
use library::text::digits::{self, Rounding};
use library::text::join;
use library::{Grid, Tile};

use crate::cli::draw;
use crate::cli::output::quoted;

/// How a kind of question puts its report into words.
pub trait Words: Askable {
    /// What a run that has its answer, but is not finished, has yet to do.
    const LAST_STEP: &str = "write the certificate";

    /// Whether the command has done what it was asked, for its exit status.
    fn is_answered(report: &Report<Self>) -> bool {
        report.is_settled()
    }

    /// The answer itself.
    fn headline(report: &Report<Self>) -> String;

    /// The paragraphs that follow the rules.
    fn details(report: &Report<Self>, folder: &Path) -> Vec<Option<String>>;

    /// What the results that ship with the program say under these rules.
    fn recorded(_rules: &AskedRules) -> Option<String> {
        None
    }

    /// What could settle a question that a finished run has left open.
    fn advice(_report: &Report<Self>) -> Option<String> {
        None
    }

    /// Remarks that are no part of the result, and so go to stderr when that is printed as JSON.
    fn asides(_report: &Report<Self>) -> Vec<Option<String>> {
        Vec::new()
    }

    /// For `status`: the steps of the work so far.
    fn steps(_report: &Report<Self>) -> Vec<&str> {
        Vec::new()
    }
}

pub fn answer<Q: Words>(report: &Report<Q>, folder: &Path) -> Vec<Option<String>> {
    let opening = vec![decided_start(report), Some(Q::headline(report)), Some(rules(&report.rules))];
    // A run that has no answer of its own ends by repeating the record, which has long scrolled away.
    let record = Q::recorded(&report.rules).filter(|_| !report.is_settled());
    let ending = vec![record, next_step::<Q>(report, folder), Some(saved(folder))];
    [opening, Q::details(report, folder), Q::asides(report), ending].concat()
}

/// How to get from no answer to one.
pub fn next_step<Q: Words>(report: &Report<Q>, folder: &Path) -> Option<String> {
    match (report.finished, report.is_settled()) {
        (true, true) => None,
        (true, false) => Q::advice(report),
        (false, true) => Some(how_to_resume(report.stopped.as_deref(), Q::LAST_STEP, folder)),
        (false, false) => Some(how_to_resume(report.stopped.as_deref(), "go on", folder)),
    }
}

/// A warning about a start that may not be the game that the user meant to ask about. It is printed
/// before the answer, which it qualifies.
pub fn decided_start<A>(report: &library::answers::Report<A>) -> Option<String> {
    let ending = report.start.map(|start| match start {
        Start::Lost => "The start is already lost: there is no move to make.".into(),
        Start::Won => {
            let target = report.rules.target;
            let tile = match report.rules.from {
                Some(position) => winning_tile(&position, target),
                None => format!("a tile of {target} or more"),
            };
            format!("The start is already won: it has {tile}, so no move was played.")
        }
    });
    // In a code 32768 is `f`, which some tools write for the four or more cells outside a smaller board.
    let walls = report
        .rules
        .from
        .map(|position| position.tiles().filter(|&tile| tile == Tile::from_exponent(15)).count());
    let hint = walls.filter(|&walls| walls >= 4).map(|walls| {
        format!("The start was read with {walls} tiles of 32768. If each f in a code stands for a wall, give the smaller board with --board.")
    });
    Some(join(ending.into_iter().chain(hint), " ")).filter(|words| !words.is_empty())
}

/// Completes "it has", for a board that has won. A larger tile wins too, and must not be called the target.
pub fn winning_tile(board: &Grid, target: Tile) -> String {
    match board.largest() {
        Some(largest) if board.tiles().all(|tile| tile != target) => {
            format!("{largest}, which is above the target of {target}")
        }
        _ => target.to_string(),
    }
}

pub fn rules(rules: &AskedRules) -> String {
    setup_and_start(rules.setup(), rules.from)
}

/// For rules that need not be valid here, such as those that only the checker has accepted.
pub fn setup_and_start(setup: Setup, from: Option<Grid>) -> String {
    // A position replaces the opening, and is drawn last.
    let setup = Setup { start_tiles: setup.start_tiles.filter(|_| from.is_none()), from: None, ..setup };
    let set = setup.texts().into_iter().filter_map(|(rule, text)| Some(format!("{} {}", rule.key, text?)));
    let from = from.map(|position| format!("from\n{}", draw::position(position)));
    format!("Rules: {}", join(set.chain(from), "; "))
}

pub fn how_to_resume(stopped: Option<&str>, goal: &str, folder: &Path) -> String {
    let why = stopped.map_or(String::new(), |why| format!("Stopped: {why}. "));
    format!(
        "{why}To {goal} (--threads, --memory and --time-limit may change):\n  solve2048 resume {}",
        quoted(folder)
    )
}

pub fn saved(folder: &Path) -> String {
    format!("Saved in {}", folder.join(RESULT).display())
}

/// An exact answer. Rounding errors leave about twelve of its digits right.
pub fn number(number: f64) -> String {
    digits::rounded(number, 12, Rounding::Nearest)
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
