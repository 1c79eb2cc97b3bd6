//! Reads the game that a user points at, whichever kind of file or folder holds it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use certificate::Certificate;
use runtime::error::{Error, Result};
use store::RESULT;

use super::replay::Replay;
use super::{saved, sites};
use questions::Limits;

/// The longest game on 4x4 is a saved game of 20 MiB.
const MOST_GAME_MIB: u64 = 32;
const LUCKY_GAME: &str = "fewest-moves.cert";

/// A site's replay, a saved game, a result with a lost game, a lucky game's certificate, or a run folder
/// that holds one of the last two.
pub fn read_replay(path: &Path) -> Result<Replay> {
    let name = path.display();
    if path.is_dir() {
        let file = [LUCKY_GAME, RESULT].map(|name| path.join(name)).into_iter().find(|file| file.is_file());
        return read_replay(
            &file.ok_or_else(|| Error::Usage(format!("{name} is a folder with no game in it")))?,
        );
    } else if Certificate::is_at(path) {
        let certificate = Certificate::read(path, Limits::default().memory()?)?.ok_or_else(|| {
            Error::Usage(format!("the boards of {name} do not fit in this machine's memory"))
        })?;
        let play = certificate.lucky_game().ok_or_else(|| {
            Error::Usage(format!("{name} is a strategy for many games, and not one game. `play` takes it"))
        })?;
        return Ok(Replay::new(certificate.rules, play));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take((MOST_GAME_MIB << 20) + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Usage(format!("cannot read {name}: {cause}")))?;
    if bytes.len() as u64 > MOST_GAME_MIB << 20 {
        return Err(Error::Usage(format!("{name} is larger than the limit of {MOST_GAME_MIB} MiB")));
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let replay = if text.trim_start().starts_with('{') { saved::read(&text) } else { sites::read(&bytes) };
    replay.map_err(|why| Error::Usage(format!("{name}: {why}")))
}
