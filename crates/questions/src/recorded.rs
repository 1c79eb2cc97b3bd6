//! The recorded results that the program quotes, since they take minutes or hours to compute.
//!
//! `recorded.json` has each one's `result.json` without the evidence. A test keeps it equal to `results/recorded`.
//! Results under the same rules are listed by ascending target.

use std::sync::LazyLock;

use results::Saved;
use serde_json::{Map, Value};

pub const HEADING: &str = "Recorded results for these rules, which are not the outcome of this run:";

pub fn results() -> &'static [Saved] {
    static PARSED: LazyLock<Vec<Saved>> = LazyLock::new(|| {
        let by_name: Map<String, Value> =
            serde_json::from_str(include_str!("recorded.json")).expect("a test wrote it");
        by_name.values().map(|json| Saved::from_json(json).expect("a test wrote it")).collect()
    });
    &PARSED
}
