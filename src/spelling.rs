//! A question as options: the command that asks it, a name for its folder, and how it differs from another.

use rules::Setup;
use rules::setting::Settings;
use rules::text::join;

const LONGEST_FOLDER_NAME: usize = 100;

pub struct Spelling {
    command: &'static str,
    options: Vec<Choice>,
}

struct Choice {
    key: &'static str,
    /// Empty for a switch that is on.
    value: Option<String>,
    /// The board, the target, and whatever is not at its default.
    is_notable: bool,
}

impl Spelling {
    /// `setup` is in the one spelling that validated rules have.
    pub fn new(command: &'static str, setup: &Setup) -> Self {
        let options = setup.texts().into_iter().map(|(setting, value)| Choice {
            key: setting.key,
            is_notable: setting.is_always_shown || value.as_deref() != setting.default,
            value,
        });
        Self { command, options: options.collect() }
    }

    pub fn with(mut self, key: &'static str, value: Option<String>, default: Option<&str>) -> Self {
        // It stands in for the target, and so in its place.
        let place = if key == "largest" { 2 } else { self.options.len() };
        self.options.insert(place, Choice { key, is_notable: value.as_deref() != default, value });
        self
    }

    /// The options that a command line needs, by key.
    pub fn notable(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let notable = self.options.iter().filter(|option| option.is_notable);
        notable.filter_map(|option| Some((option.key, option.value.as_deref()?)))
    }

    pub fn command(&self) -> String {
        let flag = |(key, value): (&str, &str)| match value {
            "" => format!("--{key}"),
            _ if value.contains(' ') => format!("--{key} '{value}'"),
            _ => format!("--{key} {value}"),
        };
        format!("solve2048 {} {}", self.command, join(self.notable().map(flag), " "))
    }

    /// Such as `1x16-to-512-spawn-2-player-any` for a verdict, or `odds-3x3-to-512`.
    pub fn folder_name(&self) -> String {
        let short_hash = |text: &str| blake3::hash(text.as_bytes()).to_hex()[..8].to_string();
        let word = |(key, value): (&str, &str)| match key {
            "board" | "method" | "loss" | "spawn-cells" | "objective" => value.into(),
            "target" => format!("to-{value}"),
            "largest" => key.into(),
            "from" => format!("from-{}", short_hash(value)),
            _ => format!("{key}-{}", value.replace(',', "-").replace(':', "_")),
        };
        let prefix = (self.command != "verdict").then(|| self.command.to_string());
        let name = join(prefix.into_iter().chain(self.notable().map(word)), "-");
        match name.get(..LONGEST_FOLDER_NAME) {
            Some(start) => format!("{start}-{}", short_hash(&name)),
            None => name,
        }
    }

    /// What `self`, a stored question, has that `other` has not.
    pub fn differences(&self, other: &Self) -> String {
        if self.command != other.command {
            return format!("it was made by `{}`", self.command());
        }
        let show = |option: &Choice| match option.value.as_deref() {
            None => "not set".to_string(),
            Some("") => "set".into(),
            Some(value) => value.into(),
        };
        let pairs = self.options.iter().zip(&other.options).filter(|(own, other)| own.value != other.value);
        join(
            pairs.map(|(own, other)| format!("{} is {} there and {} here", own.key, show(own), show(other))),
            "; ",
        )
    }
}
