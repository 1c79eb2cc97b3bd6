//! Reading what people type: keywords with suggestions, lists and numbers.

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

pub fn whole_number(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| format!("`{text}` is not a whole number of 0 or more"))
}

pub fn on_or_off(text: &str) -> Result<bool, String> {
    Ok(choose(text, &["false", "true"])? == 1)
}

/// For text that is checked later, together with other settings.
pub fn unchecked(text: &str) -> Result<String, String> {
    Ok(text.into())
}
