//! Verifies a certificate, by the checker's own rules.

use std::fs::File;
use std::path::Path;

use checker::{Claim, Fault, Verified};
use questions::Limits;
use results::Verdict;
use rules::Setup;
use runtime::error::{Error, Result};
use serde_json::json;

/// What a certificate has been found to prove.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checked {
    /// [`Verdict::Unknown`] for the witness of a lucky game, which proves neither of the others.
    pub verdict: Verdict,
    /// The tile that the verdict is about.
    pub target: u64,
    /// Every rule that has a value, by its config key.
    pub rules: Vec<(String, String)>,
    /// The same rules, with a field for each.
    pub setup: Setup,
    /// How many choices of a move or a spawn were checked.
    pub choices: u64,
    /// The boards on which the player moved. For a lucky game, that is its length.
    pub states: u64,
}

/// How the check of a certificate ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    /// The certificate is right.
    Proves(Box<Checked>),
    /// It proves nothing, for this reason.
    Invalid(String),
    /// Nothing is known: its boards do not fit in the memory allowed.
    TooLarge,
}

/// Checks a certificate. One that proves nothing is an error that says why.
pub fn check(certificate: impl AsRef<Path>) -> Result<Checked> {
    let name = certificate.as_ref().display();
    match check_within(&certificate, Limits::default().memory()?)? {
        Check::Proves(checked) => Ok(*checked),
        Check::Invalid(why) => Err(Error::Failed(format!("{name} proves nothing: {why}"))),
        Check::TooLarge => Err(Error::Failed(format!("{name} is too large to check here"))),
    }
}

/// [`check`] in at most `memory` bytes. Only a file that cannot be read is an error.
pub fn check_within(certificate: impl AsRef<Path>, memory: u64) -> Result<Check> {
    let path = certificate.as_ref();
    match File::open(path).map_err(Fault::from).and_then(|file| checker::check(file, memory)) {
        Ok(verified) => Ok(Check::Proves(Box::new(checked(verified)))),
        Err(Fault::Invalid(why)) => Ok(Check::Invalid(why)),
        Err(Fault::TooLarge) => Ok(Check::TooLarge),
        Err(Fault::Unreadable(cause)) => {
            Err(Error::Usage(format!("cannot read {}: {cause}", path.display())))
        }
    }
}

fn checked(Verified { header, states }: Verified) -> Checked {
    let by_key = json!(header.rules);
    let given = by_key.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    Checked {
        verdict: match header.claim {
            Claim::Always => Verdict::Always,
            Claim::NotAlways => Verdict::NotAlways,
            Claim::Possible => Verdict::Unknown,
        },
        target: header.rules.target,
        rules: given
            .map(|(key, value)| (key.clone(), value.as_str().map_or(value.to_string(), String::from)))
            .collect(),
        setup: serde_json::from_value(by_key).expect("both have the config keys"),
        choices: header.choices,
        states,
    }
}
