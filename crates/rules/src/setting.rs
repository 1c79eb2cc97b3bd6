//! A *setting* is one thing that a user can choose, such as the board or a time limit.
//!
//! [`settings!`](crate::settings) declares a group of them as a struct with typed fields, and keeps a
//! [`Setting`] that describes each field. Flags, config keys, help, completions, folder names, the lists
//! of a survey and the stored question are all made from those descriptions, so nothing lists them again.

use crate::text;

/// The kinds of question. A setting may apply to only some of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Verdict,
    Odds,
    Count,
    BestCase,
    /// What a score says about the tiles.
    Score,
}

/// What a setting's value looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// On or off. Its flag takes no value.
    Switch,
    /// Its flag may have a value, and is `true` without one.
    SwitchOrValue,
    /// Several numbers. In a survey, `[2, 4]` is then one value, and not two to choose from.
    Numbers,
    /// A board in any notation, or `@FILE`.
    Position,
}

/// How a setting appears in the name of a run folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// As in `start-tiles-3`.
    KeyAndValue,
    /// The value speaks for itself, as `border` does.
    Value,
    /// The value follows this word, as in `to-2048`.
    After(&'static str),
}

/// The description of one setting.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// The name of the flag, of the config key and of the stored field.
    pub key: &'static str,
    pub help: &'static str,
    /// What stands for the value in the help, such as `TILE`.
    pub value_name: &'static str,
    pub form: Form,
    pub default: Option<&'static str>,
    /// Its possible values, if they are a few words.
    pub words: &'static [&'static str],
    pub label: Label,
    /// The key of a setting that this one replaces. The two cannot be given together.
    pub instead_of: Option<&'static str>,
    /// Whether commands and folder names show it even at its default.
    pub is_always_shown: bool,
    /// Whether it only shapes a sweep, which few users need to do.
    pub is_for_sweeps: bool,
    is_stored_only: bool,
    /// `None` for every topic.
    topics: Option<&'static [Topic]>,
}

impl Setting {
    pub const SWITCH: Self = Self { form: Form::Switch, ..Self::value("") };
    pub const POSITION: Self = Self { form: Form::Position, ..Self::value("POSITION") };
    /// A stored run may have it, but it is no flag and no config key.
    pub const STORED_ONLY: Self = Self { is_stored_only: true, ..Self::value("") };

    pub const fn value(value_name: &'static str) -> Self {
        Self {
            key: "",
            help: "",
            value_name,
            form: Form::Plain,
            default: None,
            words: &[],
            label: Label::KeyAndValue,
            instead_of: None,
            is_always_shown: false,
            is_for_sweeps: false,
            is_stored_only: false,
            topics: None,
        }
    }

    pub const fn switch_or(value_name: &'static str) -> Self {
        Self { form: Form::SwitchOrValue, ..Self::value(value_name) }
    }

    pub const fn numbers(value_name: &'static str) -> Self {
        Self { form: Form::Numbers, ..Self::value(value_name) }
    }

    /// A choice among words, of which the first is the default.
    pub const fn one_of(value_name: &'static str, words: &'static [&'static str]) -> Self {
        Self { words, default: Some(words[0]), label: Label::Value, ..Self::value(value_name) }
    }

    pub const fn default(self, text: &'static str) -> Self {
        Self { default: Some(text), ..self }
    }

    pub const fn instead_of(self, key: &'static str) -> Self {
        Self { instead_of: Some(key), ..self }
    }

    pub const fn always_shown(self, label: Label) -> Self {
        Self { is_always_shown: true, label, ..self }
    }

    pub const fn for_sweeps(self) -> Self {
        Self { is_for_sweeps: true, ..self }
    }

    pub const fn only_for(self, topics: &'static [Topic]) -> Self {
        Self { topics: Some(topics), ..self }
    }

    #[doc(hidden)]
    pub const fn named(self, key: &'static str, help: &'static str) -> Self {
        Self { key, help: help.trim_ascii(), ..self }
    }

    pub fn is_for(&self, topic: Topic) -> bool {
        self.topics.is_none_or(|topics| topics.contains(&topic))
    }

    /// Whether a command line must name the setting, to ask for this value.
    pub fn is_notable(&self, text: &str) -> bool {
        self.is_always_shown || self.default != Some(text)
    }

    /// Whether either of the two replaces the other.
    pub fn is_rival_of(&self, other: &Self) -> bool {
        self.instead_of == Some(other.key) || other.instead_of == Some(self.key)
    }
}

/// Why a setting was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{key}: {why}")]
pub struct Invalid {
    /// The name of the setting.
    pub key: &'static str,
    /// In words.
    pub why: String,
}

impl Invalid {
    /// For `map_err`.
    pub fn at(key: &'static str) -> impl Fn(String) -> Self {
        move |why| Self { key, why }
    }
}

/// A group of settings, each of which is set or not. A pair of groups is a group too.
pub trait Settings: Clone + Default {
    /// Those that a user can set.
    fn declared() -> Vec<Setting> {
        let all = Self::default().texts().into_iter().map(|(setting, _)| setting);
        all.filter(|setting| !setting.is_stored_only).collect()
    }

    /// Reads `text` into the field of this key, or with `None` clears it. Any other key is passed over.
    fn store(&mut self, key: &str, text: Option<&str>) -> Result<(), Invalid>;

    /// Each setting with its value as a flag would carry it. That of a switch that is on is empty.
    fn texts(&self) -> Vec<(Setting, Option<String>)>;

    /// Sets a key, however it is spelled, and clears the setting that it replaces.
    fn set(&mut self, key: &str, text: &str) -> Result<(), Invalid> {
        let declared = Self::declared();
        let keys = Vec::from_iter(declared.iter().map(|setting| setting.key));
        let setting = declared[text::choose(key, &keys).map_err(Invalid::at("unknown key"))?];
        for rival in declared.iter().filter(|other| other.is_rival_of(&setting)) {
            self.store(rival.key, None)?;
        }
        self.store(setting.key, Some(text))
    }

    /// Gives its default to each setting that is neither set nor replaced.
    fn with_defaults(&self) -> Self {
        let (mut filled, texts) = (self.clone(), self.texts());
        for (setting, _) in texts.iter().filter(|(_, text)| text.is_none()) {
            if !texts.iter().any(|(other, text)| text.is_some() && other.is_rival_of(setting)) {
                filled.store(setting.key, setting.default).expect("a default is valid");
            }
        }
        filled
    }

    /// The settings that a command line must name to ask for these values.
    fn notable(&self) -> Vec<(Setting, String)> {
        let set = self.texts().into_iter().filter_map(|(setting, text)| Some((setting, text?)));
        set.filter(|(setting, text)| setting.is_notable(text)).collect()
    }
}

/// For a question that has no options.
impl Settings for () {
    fn store(&mut self, _: &str, _: Option<&str>) -> Result<(), Invalid> {
        Ok(())
    }

    fn texts(&self) -> Vec<(Setting, Option<String>)> {
        Vec::new()
    }
}

impl<A: Settings, B: Settings> Settings for (A, B) {
    fn store(&mut self, key: &str, text: Option<&str>) -> Result<(), Invalid> {
        self.0.store(key, text).and_then(|()| self.1.store(key, text))
    }

    fn texts(&self) -> Vec<(Setting, Option<String>)> {
        [self.0.texts(), self.1.texts()].concat()
    }
}

/// Declares a struct of [`Settings`]. Each field is written as
///
/// ```text
/// /// Its help.
/// "the-key" field: Type = function_that_reads_it, Setting::value("NAME").default("text");
/// ```
///
/// and becomes an `Option<Type>`. The struct is stored by its keys, and one with an unknown key is refused.
#[macro_export]
macro_rules! settings {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident { $(
            $(#[doc = $help:literal])+
            $(#[serde($($serde:tt)+)])?
            $key:literal $field:ident: $type:ty = $read:expr, $setting:expr;
        )+ }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        $vis struct $name { $(
            $(#[doc = $help])+
            #[serde(rename = $key $(, $($serde)+)?)]
            pub $field: Option<$type>,
        )+ }

        impl $crate::setting::Settings for $name {
            fn store(
                &mut self,
                key: &str,
                text: Option<&str>,
            ) -> std::result::Result<(), $crate::setting::Invalid> {
                $(if key == $key {
                    // Tabs at the ends of a position are its empty cells.
                    let is_position = $setting.form == $crate::setting::Form::Position;
                    let read = text.map(|text| if is_position { text } else { text.trim() }).map($read).transpose();
                    self.$field = read.map_err($crate::setting::Invalid::at($key))?;
                })+
                Ok(())
            }

            fn texts(&self) -> Vec<($crate::setting::Setting, Option<String>)> {
                vec![$(($setting.named($key, concat!($($help),+)), $crate::setting::text_of(&self.$field))),+]
            }
        }
    };
}

#[doc(hidden)]
pub fn text_of(field: &impl serde::Serialize) -> Option<String> {
    use serde_json::Value;
    match serde_json::to_value(field).ok()? {
        Value::Null | Value::Bool(false) => None,
        Value::Bool(true) => Some(String::new()),
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}
