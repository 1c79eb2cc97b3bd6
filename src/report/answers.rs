//! The results that are a sentence each, and that no plot shows.

use indicatif::HumanCount;
use library::verdict::Verdict;
use maud::{Markup, html};

use super::finding::Finding;
use super::words;

pub fn table(findings: &[Finding]) -> Option<Markup> {
    // A survey's odds are in their plot, and would crowd the others out.
    let listed = findings.iter().filter(|finding| finding.saved.question.as_deref() != Some("odds"));
    let mut rows = Vec::from_iter(listed.filter_map(|finding @ Finding { rules, saved, .. }| {
        let game = words::game(rules, &words::variant(rules, &[]));
        Some((rules.shape.cells(), game, saved.rules.target, sentence(finding)?, &saved.command))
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

fn sentence(finding @ Finding { rules, saved, .. }: &Finding) -> Option<String> {
    let target = rules.target;
    if let Some(start) = saved.start {
        Some(format!("The start is already {start}, so no move was played."))
    } else if let Some(chance) = finding.chance() {
        let bound = if chance.least < chance.most {
            " The run left some boards out, so the exact figure is open."
        } else {
            ""
        };
        let place = if saved.rules.formation.is_some() { " inside the formation" } else { "" };
        let seed = saved.seed.as_ref().map_or(String::new(), |seed| format!(", from {seed},"));
        Some(format!("The chance of {target}{place}{seed} is {}.{bound}", words::chance(chance)))
    } else if let Some(score) = saved.expected_score {
        Some(format!("The expected score is {score:.4}."))
    } else if let Some(states) = saved.states.filter(|_| saved.finished == Some(true)) {
        let before = saved.rules.target.map_or(String::new(), |target| format!(" before {target} is made"));
        let up_to =
            saved.max_sum.map_or(String::new(), |sum| format!(" with tiles that add up to {sum} or less"));
        Some(format!(
            "{} boards can occur{before}{up_to}, not counting turned or mirrored ones.",
            HumanCount(states)
        ))
    } else if let Some(tile) = saved.largest_tile_at_least {
        let moves = saved.fewest_moves_at_least.map_or(format!("{target} is out of reach"), |least| {
            format!("the fewest moves to {target} are {}", words::between(least, saved.fewest_moves_at_most))
        });
        Some(format!(
            "With the luckiest new tiles, {moves}, and the largest tile is {}.",
            words::between(tile, saved.largest_tile_at_most)
        ))
    } else {
        // Verdicts from the opening have a table of their own.
        let guarantee = finding.guarantee().filter(|_| rules.from.is_some())?;
        Some(match saved.verdict {
            Some(Verdict::Always) => format!("{target} is always reached."),
            Some(Verdict::NotAlways) => format!("{target} can be prevented."),
            Some(Verdict::Unknown) => format!("Whether {target} can be prevented is not settled."),
            None => format!("The largest tile that is always reached is {}.", words::guarantee(guarantee)),
        })
    }
}
