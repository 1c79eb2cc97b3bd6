//! Reading what people type: keywords with suggestions, lists, and files as editors save them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MOST_FILE_MIB: u64 = 1;
const MOST_LIST_MIB: u64 = 64;

/// Defines an enum whose values are typed and printed as fixed words.
#[macro_export]
macro_rules! keywords {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        $vis enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant),+
        }

        impl $name {
            #[doc(hidden)]
            pub const ALL: [Self; [$($word),+].len()] = [$(Self::$variant),+];
            #[doc(hidden)]
            pub const WORDS: [&str; Self::ALL.len()] = [$($word),+];
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> std::result::Result<Self, String> {
                $crate::text::choose(text, &Self::WORDS).map(|index| Self::ALL[index])
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(Self::WORDS[*self as usize])
            }
        }
    };
}

/// The place of `text` among `words`, whatever its case and with `_` or a space for `-`.
pub fn choose(text: &str, words: &[&str]) -> Result<usize, String> {
    let typed = text.trim().to_lowercase().replace(['_', ' '], "-");
    if let Some(index) = words.iter().position(|&word| word == typed) {
        return Ok(index);
    }
    let nearest = words
        .iter()
        .map(|word| (strsim::jaro_winkler(&typed, word), word))
        .filter(|&(likeness, _)| likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = nearest.map_or(String::new(), |(_, word)| format!("; did you mean `{word}`?"));
    Err(format!("`{}` is not one of {}{hint}", text.trim(), words.join(", ")))
}

/// The items of a list separated by commas, semicolons or white space.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).filter(|item| !item.is_empty())
}

pub fn join(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// A config or a position.
pub fn read_file(path: &Path) -> Result<String, String> {
    read(File::open(path), path, MOST_FILE_MIB)
}

/// A file of many lines, or standard input for `-`.
pub fn read_list(path: &Path) -> Result<String, String> {
    match path.to_str() {
        Some("-") => read(Ok(io::stdin()), Path::new("standard input"), MOST_LIST_MIB),
        _ => read(File::open(path), path, MOST_LIST_MIB),
    }
}

/// The text with `\n` line ends. A byte-order mark decides the encoding; without one it is UTF-8,
/// or failing that Windows-1252.
fn read(input: io::Result<impl Read>, path: &Path, most_mib: u64) -> Result<String, String> {
    let mut bytes = Vec::new();
    input
        .and_then(|input| input.take((most_mib << 20) + 1).read_to_end(&mut bytes))
        .map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    if bytes.len() as u64 > most_mib << 20 {
        return Err(format!("{} is larger than the limit of {most_mib} MiB", path.display()));
    }
    let fallback = match std::str::from_utf8(&bytes) {
        Ok(_) => encoding_rs::UTF_8,
        Err(_) => encoding_rs::WINDOWS_1252,
    };
    Ok(fallback.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}
