//! Writing to stdout and stderr, and the exit codes.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use library::{Error, Result};

pub const FAILED: u8 = 1;
pub const BAD_USAGE: u8 = 2;
pub const NO_ANSWER: u8 = 3;
const USUAL_COLUMNS: usize = 80;

pub fn exit_code(is_answered: bool) -> ExitCode {
    ExitCode::from(if is_answered { 0 } else { NO_ANSWER })
}

/// For output that is written piece by piece. A reader that has gone away is no failure.
pub fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("cannot write the answer: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Prints exactly this text.
pub fn print(text: &str) -> Result<()> {
    stream(|out| out.write_all(text.as_bytes()))
}

pub fn print_json(answer: &impl serde::Serialize) -> Result<()> {
    stream(|out| {
        serde_json::to_writer_pretty(&mut *out, answer).map_err(io::Error::from).and_then(|()| writeln!(out))
    })
}

/// Prints those that are there, with blank lines between them.
pub fn print_paragraphs(paragraphs: impl IntoIterator<Item = Option<String>>) -> Result<()> {
    let text = Vec::from_iter(paragraphs.into_iter().flatten()).join("\n\n");
    print(&(if io::stdout().is_terminal() { wrapped(&text) } else { text } + "\n"))
}

/// A message on stderr.
pub fn remark(text: &str) {
    let _ =
        writeln!(io::stderr(), "{}", if io::stderr().is_terminal() { wrapped(text) } else { text.into() });
}

/// The width of the terminal.
pub fn columns() -> usize {
    terminal_size::terminal_size().map_or(USUAL_COLUMNS, |(width, _)| width.0.into())
}

/// Breaks lines between words to fit the terminal. An indented command is left whole, so that it can be copied.
pub fn wrapped(text: &str) -> String {
    let options = textwrap::Options::new(columns())
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let wrap = |line: &str| match line.strip_prefix(' ').map(str::trim_start) {
        Some(rest) if rest.starts_with("solve2048 ") => line.into(),
        Some(_) => textwrap::fill(line, options.clone().subsequent_indent("    ")),
        None => textwrap::fill(line, &options),
    };
    Vec::from_iter(text.lines().map(wrap)).join("\n")
}

/// As a shell would need it.
pub fn quoted(path: &Path) -> String {
    library::text::shell_word(&path.to_string_lossy())
}
