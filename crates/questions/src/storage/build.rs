//! Which build of the program this is.

use results::Build;

pub fn current_build() -> Build {
    let note = match option_env!("SOLVE2048_MODIFIED") {
        Some("false") => None,
        Some(_) => Some("built with changes that were not committed"),
        None => Some("not built from a git checkout"),
    };
    Build {
        version: Some(env!("CARGO_PKG_VERSION").into()),
        commit: option_env!("SOLVE2048_COMMIT").map(String::from),
        note: note.map(String::from),
    }
}
