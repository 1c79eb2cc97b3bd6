//! The results that are a few numbers each, and that no plot shows.

use maud::{Markup, html};

use super::findings::{Finding, Findings};
use rules::text::join;

const FIELDS: [&str; 8] = [
    "probability",
    "probability_at_least",
    "probability_at_most",
    "expected_score",
    "states",
    "afterstates",
    "fewest_moves",
    "largest_tile",
];

pub fn table(findings: &Findings) -> Option<Markup> {
    let row = |Finding { json, .. }: &Finding| {
        let given = FIELDS
            .iter()
            .filter_map(|&field| Some(format!("{} {}", field.replace('_', " "), json[field].as_number()?)));
        Some((json["command"].as_str()?.to_string(), join(given, "; ")))
            .filter(|(_, answer)| !answer.is_empty())
    };
    // A survey's odds are in their plot, and would crowd the others out.
    let is_listed = |finding: &&Finding| finding.json["question"] != "odds";
    let mut rows = Vec::from_iter(findings.list.iter().filter(is_listed).filter_map(row));
    rows.sort();
    rows.dedup();
    (!rows.is_empty()).then(|| html! {
        table #answers { @for (command, answer) in rows { tr { td { code { (command) } } td { (answer) } } } }
    })
}
