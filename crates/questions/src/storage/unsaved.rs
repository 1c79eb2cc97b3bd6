//! Preferences that a full disk kept out of the checkpoint, such as `--certificate` on a finished run.
//!
//! Each is kept in the name of an empty file, as in `unsaved-certificate=true`, since that takes no room.
//! So `resume` does what was asked for, once there is room again.

use std::fs::File;

use rules::setting::{Form, Settings};
use store::Folder;

const PREFIX: &str = "unsaved-";

/// They replace any that were remembered before.
pub fn remember<P: Settings>(folder: &Folder, preferences: &P) {
    let set = preferences.notable();
    if !set.is_empty() {
        forget::<P>(folder);
    }
    for (setting, text) in set {
        let text = if setting.form == Form::Switch { "true" } else { &text };
        // The error that led here is the one to report.
        let _ = File::create(folder.path().join(format!("{PREFIX}{}={text}", setting.key)));
    }
}

pub fn recall<P: Settings>(folder: &Folder) -> P {
    let mut preferences = P::default();
    for name in folder.names() {
        read(&name, &mut preferences);
    }
    preferences
}

pub fn forget<P: Settings>(folder: &Folder) {
    folder.names().filter(|name| read(name, &mut P::default())).for_each(|name| folder.delete(&name));
}

/// Whether this is the name of such a file.
fn read(name: &str, preferences: &mut impl Settings) -> bool {
    let pair = name.strip_prefix(PREFIX).and_then(|pair| pair.split_once('='));
    pair.is_some_and(|(key, text)| preferences.set(key, text).is_ok())
}
