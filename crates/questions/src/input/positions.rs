//! A position that is given as `@FILE`.

use std::path::Path;

use rules::setting::{Form, Settings};
use runtime::error::{Error, Result};

use super::text::read_file;

/// The text of a position, read from its file if it is given as `@FILE`.
pub fn position_text(typed: &str) -> std::result::Result<String, String> {
    let looks_like_a_name = typed.contains(char::is_alphabetic) && typed.contains('.');
    match typed.strip_prefix('@') {
        Some(path) => read_file(Path::new(path)),
        None if looks_like_a_name && Path::new(typed).is_file() => {
            Err(format!("to read the position from a file, write @{typed}"))
        }
        None => Ok(typed.into()),
    }
}

/// The settings, with every position that is given as `@FILE` replaced by the text of that file.
pub fn with_positions_read<S: Settings>(settings: &S) -> Result<S> {
    let mut read = settings.clone();
    for (setting, typed) in settings.texts() {
        if let (Form::Position, Some(typed)) = (setting.form, typed) {
            let text =
                position_text(&typed).map_err(|why| Error::Usage(format!("{}: {why}", setting.key)))?;
            read.store(setting.key, Some(&text)).map_err(Error::usage)?;
        }
    }
    Ok(read)
}
