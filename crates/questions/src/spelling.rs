//! A question written out: the command that asks it, a name for its folder, and how it differs from another.

use rules::Setup;
use rules::setting::{Form, Label, Setting, Settings};
use rules::text::join;

const LONGEST_FOLDER_NAME: usize = 100;

pub struct Spelling {
    command: &'static str,
    /// Every rule and option, with its value if it is set.
    settings: Vec<(Setting, Option<String>)>,
}

/// The text as one word of a command, in quotes only if a POSIX shell needs them.
pub fn shell_word(text: &str) -> String {
    os_display::Quoted::unix(text).force(false).to_string()
}

impl Spelling {
    /// The setup and the options are those of a valid question, which has only one spelling.
    pub(crate) fn new(command: &'static str, setup: &Setup, options: &impl Settings) -> Self {
        let mut settings = setup.texts();
        for option in options.texts() {
            // An option that stands in for a rule, as `largest` does for the target, takes its place.
            let rival = settings.iter().position(|(rule, _)| rule.is_rival_of(&option.0));
            settings.insert(rival.unwrap_or(settings.len()), option);
        }
        Self { command, settings }
    }

    fn notable(&self) -> impl Iterator<Item = (&Setting, &str)> {
        let set = self.settings.iter().filter_map(|(setting, text)| Some((setting, text.as_deref()?)));
        set.filter(|(setting, text)| setting.is_notable(text))
    }

    pub fn command(&self) -> String {
        let flag = |(Setting { key, .. }, text): (&Setting, &str)| match text {
            "" => format!("--{key}"),
            _ => format!("--{key} {}", shell_word(text)),
        };
        format!("solve2048 {} {}", self.command, join(self.notable().map(flag), " "))
    }

    /// Such as `1x16-to-512-spawn-2-player-any` for a verdict, or `odds-3x3-to-512`.
    pub fn folder_name(&self) -> String {
        let short_hash = |text: &str| blake3::hash(text.as_bytes()).to_hex()[..8].to_string();
        let word = |(Setting { key, form, label, .. }, text): (&Setting, &str)| {
            let plain =
                text.replace(':', "_").replace(|c: char| !c.is_alphanumeric() && !"._".contains(c), "-");
            match (form, label) {
                (Form::Switch, _) => key.to_string(),
                (Form::Position, _) => format!("{key}-{}", short_hash(text)),
                (_, Label::Value) => plain,
                (_, Label::After(word)) => format!("{word}-{plain}"),
                (_, Label::KeyAndValue) => format!("{key}-{plain}"),
            }
        };
        let prefix = (self.command != "verdict").then(|| self.command.to_string());
        let name = join(prefix.into_iter().chain(self.notable().map(word)), "-");
        match name.get(..LONGEST_FOLDER_NAME) {
            Some(start) => format!("{start}-{}", short_hash(&name)),
            None => name,
        }
    }

    /// How `self`, a stored question, differs from another of its kind. Empty if they are the same.
    pub(crate) fn differences(&self, asked: &Self) -> String {
        let show = |text: &Option<String>| match text.as_deref() {
            None => "not set".to_string(),
            Some("") => "set".into(),
            Some(text) => text.into(),
        };
        let pairs = self.settings.iter().zip(&asked.settings).filter(|(there, here)| there.1 != here.1);
        let words = pairs.map(|((Setting { key, .. }, there), (_, here))| {
            format!("{key} is {} there and {} here", show(there), show(here))
        });
        join(words, "; ")
    }
}
