//! Finds and reads the saved results under a folder.

use std::fs;
use std::path::Path;

use library::answers::{RowStatus, Saved};
use library::files::RESULT;
use library::{Error, Result};
use serde_json::Value;
use walkdir::WalkDir;

use super::finding::{Finding, Found};

/// A value takes up to 300 bytes in memory, however short it is in the file. The largest survey has 400,000.
const MOST_VALUES: usize = 1_000_000;
const LONGEST_TEXT: usize = 1 << 16;

#[derive(Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    /// Files read.
    pub count: usize,
    /// The folder of each result that is left out, with the reason.
    pub skipped: Vec<(String, String)>,
}

impl Findings {
    pub fn read(root: &Path) -> Result<Self> {
        fs::read_dir(root)
            .map_err(|cause| Error::Usage(format!("cannot read the folder {}: {cause}", root.display())))?;
        let mut findings = Self::default();
        let entries = WalkDir::new(root).sort_by_file_name().into_iter().flatten();
        // The root may be a link to a folder. No other link is followed.
        for entry in entries.filter(|entry| entry.depth() == 0 || entry.file_type().is_dir()) {
            let folder = entry.path();
            let name = folder
                .strip_prefix(root)
                .ok()
                .filter(|name| name != &Path::new(""))
                .or(folder.file_name().map(Path::new));
            let (name, path) = (name.unwrap_or(folder).to_string_lossy(), folder.join(RESULT));
            match path.is_file().then(|| read_result(&name, &path)) {
                Some(Ok(found)) => {
                    findings.list.extend(found);
                    findings.count += 1;
                }
                Some(Err(why)) => findings.skipped.push((name.into(), format!("{why:.300}"))),
                None => {}
            }
        }
        if findings.count == 0 {
            let skipped = findings
                .skipped
                .first()
                .map_or(String::new(), |(name, why)| format!(" that can be used ({name}: {why})"));
            return Err(Error::Usage(format!("{} holds no {RESULT}{skipped}", root.display())));
        }
        Ok(findings)
    }
}

/// One finding, or one for each row of a survey.
fn read_result(name: &str, path: &Path) -> std::result::Result<Vec<Finding>, String> {
    let text = library::files::read_list(path)?;
    // Every value but the first follows one of these marks, so this count needs no parsing.
    if text.bytes().filter(|byte| b",[{".contains(byte)).count() > MOST_VALUES {
        return Err(format!("it holds more than the limit of {MOST_VALUES} values"));
    }
    let json: Value =
        serde_json::from_str(&text).map_err(|cause| format!("it is not whole JSON: {cause}"))?;
    if has_long_text(&json) {
        return Err(format!("it holds a text longer than the limit of {LONGEST_TEXT} bytes"));
    }
    match Saved::from_json(&json)? {
        Saved::Verdict(report) => vec![Finding::of_run(name, report, Found::Verdict)],
        Saved::Odds(report) => Finding::of_odds(name, report),
        Saved::Count(report) => vec![Finding::of_run(name, report, Found::Count)],
        Saved::BestCase(report) => vec![Finding::of_run(name, report, Found::BestCase)],
        Saved::Survey(survey) => {
            let asked = survey.rows.into_iter().filter(|row| row.status != RowStatus::Refused);
            asked.flat_map(|row| Finding::of_row(name, row)).collect()
        }
    }
    .into_iter()
    .collect()
}

fn has_long_text(json: &Value) -> bool {
    match json {
        Value::String(text) => text.len() > LONGEST_TEXT,
        Value::Array(items) => items.iter().any(has_long_text),
        Value::Object(fields) => fields.values().any(has_long_text),
        _ => false,
    }
}
