//! Opens what a user points at, whichever kind of file or folder it is: a game, or a source of values.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use certificate::Certificate;
use checker::Claim;
use rules::Tile;
use runtime::control::{Control, step_of};
use runtime::error::{Error, Result};
use store::{CHECKPOINT, Folder, RESULT};

use super::replay::Replay;
use super::{saved, vrs};
use crate::advisor::{Advisor, Source};
use crate::limits::Limits;

/// The longest game on 4x4 is a saved game of 20 MiB.
const MOST_GAME_MIB: u64 = 32;
const LUCKY_GAME: &str = "fewest-moves.cert";

/// A 2048verse replay, a saved game, a result with a lost game, a lucky game's certificate, or a run folder
/// that holds one of the last two.
pub fn read_replay(path: &Path) -> Result<Replay> {
    let name = path.display();
    if path.is_dir() {
        let file = [LUCKY_GAME, RESULT].map(|name| path.join(name)).into_iter().find(|file| file.is_file());
        return read_replay(
            &file.ok_or_else(|| Error::Usage(format!("{name} is a folder with no game in it")))?,
        );
    } else if Certificate::is_at(path) {
        let certificate = Certificate::read(path, Limits::default().memory()?)?;
        let play = certificate.lucky_game().ok_or_else(|| {
            Error::Usage(format!("{name} is a strategy for many games, and not one game. `play` takes it"))
        })?;
        return Ok(Replay { rules: certificate.rules, start: play.start, turns: play.turns });
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take((MOST_GAME_MIB << 20) + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Usage(format!("cannot read {name}: {cause}")))?;
    if bytes.len() as u64 > MOST_GAME_MIB << 20 {
        return Err(Error::Usage(format!("{name} is larger than the limit of {MOST_GAME_MIB} MiB")));
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let replay = if text.trim_start().starts_with('{') { saved::read(&text) } else { vrs::read(&bytes) };
    replay.map_err(|why| Error::Usage(format!("{name}: {why}")))
}

/// [`Advisor::open`], which also takes a certificate, or a folder in which only certificates were kept.
pub fn open_advisor(path: &Path, target: Option<Tile>, prefers_win: bool) -> Result<Advisor> {
    if path.is_file() {
        return advisor_of_certificate(path, target);
    }
    let certificates = if path.join(CHECKPOINT).exists() { Vec::new() } else { certificates_in(path) };
    let fit =
        |&(_, is_always, tile): &(PathBuf, bool, Tile)| (target == Some(tile), is_always == prefers_win);
    match certificates.into_iter().max_by_key(fit) {
        Some((file, ..)) => advisor_of_certificate(&file, target),
        None => Advisor::open(path, target, prefers_win),
    }
}

/// Each with whether it proves `always`, and its target, as its name gives them.
fn certificates_in(folder: &Path) -> Vec<(PathBuf, bool, Tile)> {
    let describe = |file: PathBuf| {
        let (verdict, target) = file.file_name()?.to_str()?.strip_suffix(".cert")?.rsplit_once('-')?;
        let (is_always, target) = (verdict == "always", target.parse().ok()?);
        Some((file, is_always, target))
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| describe(entry.path())).collect()
}

/// Makes the strategy's table again, in a temporary folder.
fn advisor_of_certificate(path: &Path, target: Option<Tile>) -> Result<Advisor> {
    let (name, memory) = (path.display(), Limits::default().memory()?);
    if !Certificate::is_at(path) {
        return Err(Error::Usage(format!("{name} is neither a run folder nor a certificate")));
    }
    let certificate = Certificate::read(path, memory)?;
    if certificate.claim == Claim::Possible {
        return Err(Error::Usage(format!("{name} is one lucky game, and no strategy. `show` takes it")));
    } else if target.is_some_and(|target| target != certificate.rules.target) {
        return Err(Error::Usage(format!("target: {name} is a proof for {}", certificate.rules.target)));
    }
    let scratch = tempfile::tempdir().map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
    let (folder, control) = (Folder::look_at(scratch.path()), Control::new(memory, None, Duration::MAX));
    let proof = step_of(certificate.write_proof(&folder, &control))?
        .map_err(|pause| Error::Failed(format!("cannot use {name}: {}", pause.in_words(memory))))?;
    // The strategy keeps its file open, and so outlives the folder.
    let strategy = proof.strategy(&folder, &certificate.rules)?;
    Ok(Advisor { rules: certificate.rules, source: Source::Proof(proof, strategy) })
}
