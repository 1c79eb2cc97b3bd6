//! The one way in to a finished run, for every command that uses one: a run folder, a certificate, or a folder
//! in which only certificates were kept.

use std::path::{Path, PathBuf};

use certificate::Certificate;
use checker::Claim;
use expectimax::Table;
use rules::Tile;
use rules::text::join;
use runtime::control::bytes_in_words;
use runtime::error::{Error, Result};
use store::{CHECKPOINT, Folder};

use super::{Advisor, Source};
use crate::checkpoint::Checkpoint;
use crate::contents::Contents;
use crate::limits::Limits;
use crate::odds::OddsQuestion;
use crate::question::Question;
use crate::verdict::VerdictQuestion;

impl Advisor {
    /// A run for the largest tile has two proofs. `target` picks one, or else `prefers_win` does.
    pub fn open(path: &Path, target: Option<Tile>, prefers_win: bool) -> Result<Self> {
        Self::open_within(path, target, prefers_win, Limits::default().memory()?)?.map_err(Error::Usage)
    }

    /// [`Self::open`] under a limit on the process's memory, or else why that limit stopped it.
    pub fn open_within(
        path: &Path,
        target: Option<Tile>,
        prefers_win: bool,
        memory: u64,
    ) -> Result<std::result::Result<Self, String>> {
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
        } else if !checkpoint.is_finished() {
            return Err(Error::Usage(format!("{name} has not finished: `solve2048 resume` goes on with it")));
        } else if target.is_some_and(|target| question.setup().target != Some(target.value())) {
            let command = question.spelling().command();
            return Err(Error::Usage(format!("target: {name} holds another question: `{command}`")));
        }
        let (problem, rules) = (question.problem()?, question.rules());
        Ok(Self {
            rules: rules.with_target(if question.has_target() { rules.target } else { Tile::OUT_OF_REACH }),
            source: Source::Odds(
                problem.goal,
                Table::open(folder, rules, &problem, checkpoint.history.snapshot)?,
            ),
        })
    }

    fn of_verdict(
        folder: &Folder,
        Checkpoint { question, history, .. }: &Checkpoint<VerdictQuestion>,
        target: Option<Tile>,
        prefers_win: bool,
    ) -> Result<Self> {
        let fitting =
            history.decisive_proofs().filter(|proof| target.is_none_or(|target| proof.target == target));
        let Some(proof) = fitting.max_by_key(|proof| proof.is_always == prefers_win) else {
            let name = folder.path().display();
            return Err(Error::Usage(
                match join(history.decisive_proofs().map(|proof| proof.target), " and ") {
                    kept if kept.is_empty() => format!(
                        "{name} has kept no strategy. Unless its method is coarse, `solve2048 resume` with --certificate makes one"
                    ),
                    kept => format!("target: {name} has a strategy only for {kept}"),
                },
            ));
        };
        let rules = question.rules().with_target(proof.target);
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
