//! Our own games as JSON: the file that `play` saves, and the lost game in the result of a `not-always`.

use std::io::BufReader;
use std::path::Path;

use rules::setting::Topic;
use rules::{Rules, Setup, Tile, keywords};
use runtime::error::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use store::Destination;

use super::replay::Replay;
use crate::question::Question;
use crate::verdict::{Line, VerdictQuestion};

const FORMAT: &str = "solve2048-game";
const VERSION: u32 = 1;

/// What every JSON file of ours has.
#[derive(Deserialize)]
struct Heading {
    format: String,
    version: u32,
    line: Option<IgnoredAny>,
}

/// A saved game has its `line` in the same form as a result does.
#[derive(Deserialize)]
struct Game {
    rules: Setup,
    line: Line,
    /// The bounds on the guaranteed tile, in the result of `--largest`.
    at_least: Option<Tile>,
    at_most: Option<Tile>,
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
        let play = rules::Play { start: replay.start, turns: replay.turns.clone() };
        let game = json!({
            "format": FORMAT,
            "version": VERSION,
            "played_by": self.played_by,
            "rules": Setup { target: replay.target().map(Tile::value), ..replay.rules.setup() },
            "line": Line::new(&play, false),
        });
        self.destination.write(format!("{game:#}\n").as_bytes())
    }
}

pub fn read(text: &str) -> std::result::Result<Replay, String> {
    let unreadable = |cause| format!("it is neither a whole saved game nor a result: {cause}");
    let Heading { format, version, line } = serde_json::from_str(text).map_err(unreadable)?;
    if ![FORMAT, VerdictQuestion::FORMAT].contains(&format.as_str()) || line.is_none() {
        return Err("it holds no game. A result has one only if its verdict is not-always".into());
    } else if version != VERSION {
        return Err(format!("it has format version {version}, which this solve2048 does not read"));
    }
    let Game { rules: setup, line, at_least, at_most } = serde_json::from_str(text).map_err(unreadable)?;
    let rules = if format == FORMAT { setup.validate() } else { setup.validate_for(Topic::Verdict) };
    let rules = rules.map_err(|why| format!("its rules: {why}"))?;
    let has_target = setup.target.is_some() || rules.formation.is_some();
    let rules = if has_target { rules } else { rules.with_target(Tile::OUT_OF_REACH) };
    let stored = replay_of(rules, &line)?;
    if format == FORMAT || line.forced {
        return Ok(stored);
    }
    let prevented = at_most.map_or(stored.rules.target, Tile::doubled);
    let shown = line.to_show(&stored.rules.with_target(prevented), at_least);
    let shown = shown
        .ok_or("its game is only an illustration, and ends below a tile that is proved to be certain")?;
    Ok(Replay { is_illustration: true, ..replay_of(stored.rules, &shown)? })
}

fn replay_of(rules: Rules, line: &Line) -> std::result::Result<Replay, String> {
    let position = |text: &str| rules.read_position(text);
    let start = position(&line.start).map_err(|why| format!("its start: {why}"))?;
    let (mut before, mut turns) = (start, Vec::new());
    for (turn, number) in line.turns.iter().zip(1..) {
        let (towards, fault) = (turn.towards, |why| format!("move {number}: {why}"));
        let board = position(&turn.board).map_err(fault)?;
        let after = before.slide(towards).filter(|_| !rules.is_lost_by_filling(&before));
        let after = after.ok_or_else(|| fault(format!("{towards} is not legal in `{before}`")))?;
        let ends_on_the_move = number == line.turns.len() && board == after;
        if !ends_on_the_move && !rules.spawns(&after, after.sum()).any(|state| state == board) {
            return Err(fault(format!("{towards} gives `{after}`, and no spawn makes `{board}` of that")));
        }
        turns.push((towards, board));
        before = board;
    }
    Ok(Replay { rules, start, turns, is_illustration: false })
}
