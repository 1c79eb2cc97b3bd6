//! Which builds of the program worked on a run, so that a bug that is found later can be traced to its results.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    pub version: Option<String>,
    pub commit: Option<String>,
    /// Why the commit is missing, or does not say exactly what ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Build {
    pub fn current() -> Self {
        let note = match option_env!("SOLVE2048_MODIFIED") {
            Some("false") => None,
            Some(_) => Some("built with changes that were not committed"),
            None => Some("not built from a git checkout"),
        };
        Self {
            version: Some(env!("CARGO_PKG_VERSION").into()),
            commit: option_env!("SOLVE2048_COMMIT").map(String::from),
            note: note.map(String::from),
        }
    }

    pub(crate) fn unrecorded() -> Self {
        Self {
            version: None,
            commit: None,
            note: Some("an earlier release, which did not record its build".into()),
        }
    }

    /// Adds it to a list that does not have it yet.
    pub(crate) fn join(self, builds: &mut Vec<Self>) {
        if !builds.contains(&self) {
            builds.push(self);
        }
    }
}
