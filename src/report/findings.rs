//! The saved results under a folder.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use rules::setting::Settings;
use rules::text::join;
use rules::{Rules, Setup};
use runtime::error::{Error, Result};
use store::RESULT;

/// A result, or a row of a survey.
pub struct Finding {
    /// Its folder, from the one that was searched.
    pub name: String,
    pub rules: Rules,
    pub json: Value,
}

#[derive(Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    /// Files read.
    pub count: usize,
    pub skipped: Vec<String>,
}

impl Findings {
    pub fn read(root: &Path) -> Result<Self> {
        fs::read_dir(root)
            .map_err(|cause| Error::Usage(format!("cannot read the folder {}: {cause}", root.display())))?;
        let (mut findings, mut folders) = (Self::default(), vec![root.to_path_buf()]);
        while let Some(folder) = folders.pop() {
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let mut below = Vec::from_iter(
                entries
                    .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                    .map(|entry| entry.path()),
            );
            below.sort();
            folders.extend(below.into_iter().rev());
            let name = folder
                .strip_prefix(root)
                .ok()
                .filter(|name| name != &Path::new(""))
                .or(folder.file_name().map(Path::new));
            let path = folder.join(RESULT);
            if path.is_file()
                && let Err(why) = findings.add(&name.unwrap_or(&folder).to_string_lossy(), &path)
            {
                findings.skipped.push(format!("{}: {why}", path.display()));
            }
        }
        if findings.count == 0 {
            let skipped =
                findings.skipped.first().map_or(String::new(), |why| format!(" that can be read ({why})"));
            return Err(Error::Usage(format!("{} holds no {RESULT}{skipped}", root.display())));
        }
        Ok(findings)
    }

    fn add(&mut self, name: &str, path: &Path) -> std::result::Result<(), String> {
        let json: Value =
            serde_json::from_str(&library::input::read_list(path)?).map_err(|cause| cause.to_string())?;
        if !json["format"].as_str().is_some_and(|format| format.starts_with("solve2048-"))
            || json["version"] != 1
        {
            return Err("it is not a result in a format that this solve2048 reads".into());
        }
        let rows = json["rows"].as_array().cloned().unwrap_or(vec![json]);
        for json in rows.into_iter().filter(|row| row["status"] != "refused") {
            let setup = Setup::deserialize(&json["rules"]).map_err(|cause| format!("rules: {cause}"))?;
            self.list.push(Finding {
                name: name.into(),
                rules: setup.validate().map_err(|why| why.to_string())?,
                json,
            });
        }
        self.count += 1;
        Ok(())
    }
}

impl Finding {
    /// The rules that are not the classic ones, but for these keys.
    pub fn variant(&self, without: &[&str]) -> String {
        let notable =
            self.rules.setup().notable().into_iter().filter(|(rule, _)| !without.contains(&rule.key));
        join(notable.map(|(rule, text)| format!("{} {text}", rule.key)), "; ")
    }
}
