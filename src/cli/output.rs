//! What every command's output is made of.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use super::draw;
use rules::Setup;
use runtime::error::{Error, Result};
use store::RESULT;

pub const FAILED: u8 = 1;
pub const BAD_USAGE: u8 = 2;
pub const NO_ANSWER: u8 = 3;

pub fn exit_code(is_answered: bool) -> ExitCode {
    ExitCode::from(if is_answered { 0 } else { NO_ANSWER })
}

/// A reader that has gone away is no failure.
pub fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("cannot write the answer: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(answer: &impl serde::Serialize) -> Result<()> {
    print(&format!("{:#}\n", serde_json::json!(answer)))
}

/// A line on stderr.
pub fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn rules(setup: &Setup) -> String {
    let named = [
        ("board", setup.board.clone()),
        ("target", setup.target.map(|target| target.to_string())),
        ("spawn", setup.spawn.clone()),
        ("spawn-sequence", setup.spawn_sequence.clone()),
        ("spawn-cells", setup.spawn_cells.clone()),
        ("start-tiles", setup.start_tiles.filter(|_| setup.from.is_none()).map(|tiles| tiles.to_string())),
        ("loss", setup.loss.clone()),
        ("player", setup.player.clone()),
    ];
    let named: Vec<_> =
        named.into_iter().filter_map(|(key, value)| Some(format!("{key} {}", value?))).collect();
    let from =
        setup.from.as_ref().map_or(String::new(), |position| format!("; from\n{}", draw::position(position)));
    format!("Rules: {}{from}", named.join("; "))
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

/// A JSON value as a cell of a table: no quotes, and nothing for null.
pub fn plain(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::Null => String::new(),
        serde_json::Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// As a shell would need it.
pub fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    if text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        return text;
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn paragraphs<const N: usize>(parts: [Option<String>; N]) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n") + "\n"
}
