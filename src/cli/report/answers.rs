//! The results that are a sentence each, and that no plot shows.

use indicatif::HumanCount;
use library::Verdict;
use library::answers::Subject;
use maud::{Markup, html};

use super::finding::{Finding, Found};
use super::words;

pub fn table(findings: &[Finding]) -> Option<Markup> {
    // The odds of a survey and of every tile are in the table of tiles, and would crowd the others out.
    let listed = findings.iter().filter(|finding| match &finding.found {
        Found::Row(row) => row.question != Subject::Odds,
        _ => !finding.is_one_of_every_tile,
    });
    let mut rows = Vec::from_iter(listed.filter_map(|finding @ Finding { rules, command, .. }| {
        let game = words::game(rules, &words::variant(rules, &[]));
        Some((rules.shape.cells(), game, rules.given_target(), sentence(finding)?, command))
    }));
    rows.sort();
    rows.dedup();
    (!rows.is_empty()).then(|| html! {
        div.wide { table.list #answers {
            tr { th { "game" } th { "answer" } th { "command" } }
            @for (_, game, _, sentence, command) in rows { tr { td { (game) } td { (sentence) } td { (words::command(command)) } } }
        } }
    })
}

fn sentence(finding @ Finding { rules, found, .. }: &Finding) -> Option<String> {
    let target = rules.target;
    if let Some(start) = finding.start {
        Some(format!("The start is already {start}, so no move was played."))
    } else if let Some(chance) = finding.chance() {
        let bound = if chance.least < chance.most {
            " This run left some boards out, so it gives no exact figure."
        } else {
            ""
        };
        let place = if rules.formation.is_some() { " inside the formation" } else { "" };
        let seed = rules.first_seed().map_or(String::new(), |seed| format!(", from {seed},"));
        Some(format!("The chance of {target}{place}{seed} is {}.{bound}", words::chance(chance)))
    } else if let Some(score) = finding.expected_score() {
        Some(format!("The expected score is {score:.4}."))
    } else if let Found::Odds(_) = found {
        Some("The run has no answer yet.".into())
    } else if let Found::Count(count) = found {
        let before = rules.given_target().map_or(String::new(), |target| format!(" before {target} is made"));
        let up_to =
            count.max_sum.map_or(String::new(), |sum| format!(" with tiles that add up to {sum} or less"));
        Some(format!(
            "{} boards can occur{before}{up_to}, not counting turned or mirrored ones.",
            HumanCount(count.states?)
        ))
    } else if let Found::BestCase(best) = found {
        let moves = best.fewest_moves_at_least.map_or(format!("{target} is out of reach"), |least| {
            format!("the fewest moves to {target} are {}", words::between(least, best.fewest_moves_at_most))
        });
        Some(format!(
            "With the luckiest new tiles, {moves}, and the largest tile is {}.",
            words::between(best.largest_tile_at_least.value(), Some(best.largest_tile_at_most.value()))
        ))
    } else {
        // Verdicts from the opening have a table of their own.
        let guarantee = finding.guarantee().filter(|_| rules.from.is_some())?;
        let verdict = if let Found::Verdict(answer) = found { answer.decision.verdict() } else { None };
        Some(match verdict {
            Some(Verdict::Always) => format!("{target} is always reached."),
            Some(Verdict::NotAlways) => format!("{target} can be prevented."),
            Some(Verdict::Unknown) => format!("Whether {target} can be prevented is not settled."),
            None => format!("The largest tile that is always reached is {}.", words::guarantee(guarantee)),
        })
    }
}
