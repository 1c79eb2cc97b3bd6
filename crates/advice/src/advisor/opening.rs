//! The one way in to a finished run, for every command that uses one: a run folder, a certificate, or a folder
//! in which only certificates were kept.

use std::path::{Path, PathBuf};

use certificate::Certificate;
use checker::Claim;
use questions::{Askable, Checkpoint, Contents, Limits, OddsQuestion, VerdictQuestion};
use rules::Tile;
use rules::text::join;
use runtime::control::bytes_in_words;
use runtime::error::{Error, Result};
use store::{CHECKPOINT, Folder};

use super::{Advisor, Source};

/// Choices for [`Advisor::open_with`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Opening {
    /// A run for the largest tile has two proofs. This picks the one for a tile.
    pub target: Option<Tile>,
    /// With no `target`, takes the proof that the adversary wins rather than the player's.
    pub prefers_loss: bool,
}

impl Advisor {
    /// Opens the folder of a finished run of odds, that of a verdict with a certificate, or a certificate itself.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, Opening::default())
    }

    /// [`Self::open`] for a run that has more than one proof.
    pub fn open_with(path: impl AsRef<Path>, opening: Opening) -> Result<Self> {
        Self::open_within(path.as_ref(), opening, Limits::default().memory()?)?.map_err(Error::Usage)
    }

    /// [`Self::open_with`] under a limit on the process's memory, or else why that limit stopped it.
    pub fn open_within(
        path: &Path,
        opening: Opening,
        memory: u64,
    ) -> Result<std::result::Result<Self, String>> {
        let target = opening.target;
        let prefers_win = !opening.prefers_loss;
        let Some(file) = certificate_at(path, target, prefers_win) else {
            return Self::of_run(path, target, prefers_win).map(Ok);
        };
        let name = file.display();
        if !Certificate::is_at(&file) {
            return Err(Error::Usage(format!("{name} is neither a run folder nor a certificate")));
        }
        let Some(certificate) = Certificate::read(&file, memory)? else {
            return Ok(Err(format!(
                "checking {name} takes more than the limit of {} of memory",
                bytes_in_words(memory)
            )));
        };
        if certificate.claim == Claim::Possible {
            return Err(Error::Usage(format!("{name} is one lucky game, and no strategy. `show` takes it")));
        } else if target.is_some_and(|target| target != certificate.rules.target) {
            return Err(Error::Usage(format!("target: {name} is a proof for {}", certificate.rules.target)));
        }
        let (proof, strategy) = certificate.proof()?;
        Ok(Ok(Self { rules: certificate.rules, source: Source::Proof(proof, strategy) }))
    }

    fn of_run(path: &Path, target: Option<Tile>, prefers_win: bool) -> Result<Self> {
        let (folder, name) = (Folder::look_at(path), path.display());
        let what = match Contents::read(path)? {
            Contents::Odds(checkpoint) => return Self::of_odds(&folder, checkpoint, target),
            Contents::Verdict(checkpoint) => {
                return Self::of_verdict(&folder, &checkpoint, target, prefers_win);
            }
            Contents::Count(_) => "a count, which has no values. Run `odds` for those",
            Contents::BestCase(_) => {
                "a run of `limits`, which has no values. Run `odds` or `verdict` for those"
            }
            Contents::Survey(_) => "a survey. Give the folder of one of its rows",
        };
        Err(Error::Usage(format!("{name} holds {what}")))
    }

    fn of_odds(folder: &Folder, checkpoint: Checkpoint<OddsQuestion>, target: Option<Tile>) -> Result<Self> {
        let (question, name) = (&checkpoint.question, folder.path().display());
        if let Some(why) = checkpoint.dead_end() {
            return Err(Error::Usage(format!("{name} has not finished. {why}")));
        } else if !checkpoint.has_values() {
            return Err(Error::Usage(format!("{name} has not finished: `solve2048 resume` goes on with it")));
        } else if target.is_some_and(|target| question.setup().target != Some(target.value())) {
            let command = question.spelling().command();
            return Err(Error::Usage(format!("target: {name} holds another question: `{command}`")));
        }
        let rules = question.rules_in_play();
        let (goal, table) = checkpoint.into_table(folder)?;
        Ok(Self { rules, source: Source::Odds(goal, table) })
    }

    fn of_verdict(
        folder: &Folder,
        checkpoint: &Checkpoint<VerdictQuestion>,
        target: Option<Tile>,
        prefers_win: bool,
    ) -> Result<Self> {
        let fitting = checkpoint.proofs().filter(|proof| target.is_none_or(|target| proof.target == target));
        let Some(proof) = fitting.max_by_key(|proof| proof.is_always == prefers_win) else {
            let name = folder.path().display();
            return Err(Error::Usage(match join(checkpoint.proofs().map(|proof| proof.target), " and ") {
                kept if kept.is_empty() => format!(
                    "{name} has kept no strategy. Unless its method is coarse, `solve2048 resume` with --certificate makes one"
                ),
                kept => format!("target: {name} has a strategy only for {kept}"),
            }));
        };
        let rules = checkpoint.question.rules().with_target(proof.target);
        let strategy = proof.strategy(folder, &rules).map_err(|error| match error {
            Error::Damaged { path, why } => Error::Damaged {
                path,
                why: format!("{why} (`solve2048 resume` with --certificate makes it again)"),
            },
            other => other,
        })?;
        Ok(Self { rules, source: Source::Proof(proof.clone(), strategy) })
    }
}

/// The file itself, or the certificate that fits best in a folder that has no checkpoint.
fn certificate_at(path: &Path, target: Option<Tile>, prefers_win: bool) -> Option<PathBuf> {
    if path.is_file() {
        return Some(path.into());
    } else if path.join(CHECKPOINT).exists() {
        return None;
    }
    let with_fit = |name: String| {
        let (verdict, tile) = name.strip_suffix(".cert")?.rsplit_once('-')?;
        let tile: Tile = tile.parse().ok()?;
        let fit = (target == Some(tile), (verdict == "always") == prefers_win);
        Some((fit, path.join(name)))
    };
    Folder::look_at(path).names().filter_map(with_fit).max().map(|(_, file)| file)
}
