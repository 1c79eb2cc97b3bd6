//! Our own games as JSON: the file that `play` saves, and the lost game in the result of a `not-always`.

use std::io::BufReader;
use std::path::Path;

use questions::verdict::line_to_show;
use results::{AskedRules, Decision, Line, Report, Saved, VerdictAnswer};
use rules::{Play, Setup, Tile, Turn, keywords};
use runtime::error::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use store::Destination;

use super::replay::Replay;

const FORMAT: &str = "solve2048-game";
const VERSION: u32 = 1;

/// A saved game has its `line` as a result does, but people write these too, with boards in any notation.
#[derive(Deserialize)]
struct StoredGame {
    version: u32,
    rules: AskedRules,
    line: Play<String>,
}

keywords! {
    /// Who made the moves of a saved game.
    pub enum PlayedBy {
        Person = "person",
        Agent = "agent",
        /// A program, through the Python module's `Env`.
        Env = "env",
    }
}

/// All that [`GameFile::save`] writes. A game with any other field has been added to.
const FIELDS: [&str; 5] = ["format", "version", "played_by", "rules", "line"];

/// Where a game is saved, once or after every move.
pub struct GameFile {
    destination: Destination,
    played_by: PlayedBy,
}

impl GameFile {
    /// Call this before the game, so that nobody plays one only to lose it.
    ///
    /// A program's game may replace one that was played in the same way. A person's cannot be made again, so it
    /// is never replaced.
    pub fn check(path: &Path, played_by: PlayedBy) -> Result<Self> {
        let kind = match played_by {
            PlayedBy::Person => "a new file",
            PlayedBy::Agent => "an agent's game",
            PlayedBy::Env => "a game that an Env saved",
        };
        let destination = Destination::check(path, kind, |file| {
            let game: serde_json::Map<_, _> = serde_json::from_reader(BufReader::new(file))?;
            let is_as_saved = game.keys().eq(FIELDS) && game["format"] == FORMAT;
            Ok(is_as_saved && game["played_by"] == json!(played_by) && played_by != PlayedBy::Person)
        })?;
        Ok(Self { destination, played_by })
    }

    pub fn path(&self) -> &Path {
        self.destination.name()
    }

    pub fn save(&mut self, replay: &Replay) -> Result<()> {
        let game = json!({
            "format": FORMAT,
            "version": VERSION,
            "played_by": self.played_by,
            "rules": Setup { target: replay.target().map(Tile::value), ..replay.rules.setup() },
            "line": Line { forced: false, play: replay.play.clone() },
        });
        self.destination.write(format!("{game:#}\n").as_bytes())
    }
}

pub fn read(text: &str) -> std::result::Result<Replay, String> {
    let unreadable = |cause| format!("it is neither a whole saved game nor a result: {cause}");
    let json: Value = serde_json::from_str(text).map_err(unreadable)?;
    if json["format"] != FORMAT {
        return lost_game(Saved::from_json(&json)?);
    }
    let StoredGame { version, rules, line } = StoredGame::deserialize(json).map_err(unreadable)?;
    if version != VERSION {
        return Err(format!("it has format version {version}, which this solve2048 does not read"));
    }
    let start = rules.read_position(&line.start).map_err(|why| format!("its start: {why}"))?;
    let turns = line.turns.iter().zip(1..).map(|(turn, number)| {
        let board = rules.read_position(&turn.board).map_err(|why| format!("move {number}: {why}"))?;
        Ok(Turn { towards: turn.towards, board })
    });
    replay_of(&rules, &Play { start, turns: turns.collect::<std::result::Result<_, String>>()? })
}

fn lost_game(result: Saved) -> std::result::Result<Replay, String> {
    let Saved::Verdict(Report { rules, answer: VerdictAnswer { decision, line: Some(line), .. }, .. }) =
        result
    else {
        return Err("it holds no game. A result has one only if its verdict is not-always".into());
    };
    let stored = replay_of(&rules, &line)?;
    if line.forced {
        return Ok(stored);
    }
    let shown = match decision {
        Decision::Target { .. } => line_to_show(&line, &rules, None),
        Decision::Largest { at_least, at_most, .. } => {
            line_to_show(&line, &rules.with_target(at_most.min(Tile::MAX).doubled()), Some(at_least))
        }
    };
    let shown = shown
        .ok_or("its game is only an illustration, and ends below a tile that is proved to be certain")?;
    Ok(Replay { is_illustration: true, ..replay_of(&rules, &shown)? })
}

fn replay_of(asked: &AskedRules, play: &Play) -> std::result::Result<Replay, String> {
    play.check(asked)?;
    let has_target = asked.has_target || asked.formation.is_some();
    let rules = asked.with_target(if has_target { asked.target } else { Tile::OUT_OF_REACH });
    Ok(Replay::new(rules, play.clone()))
}
