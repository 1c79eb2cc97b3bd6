//! Rules as text under their config keys: what users type and what results record.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Loss, Player, Rules, Shape, Spawn, SpawnCells, Tile, notation};
use runtime::error::{Error, Result};

/// Unchecked rules. A missing key takes its default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Setup {
    pub board: Option<String>,
    pub target: Option<u64>,
    pub spawn: Option<String>,
    pub spawn_sequence: Option<String>,
    pub spawn_cells: Option<String>,
    pub start_tiles: Option<u64>,
    pub loss: Option<String>,
    pub from: Option<String>,
    pub player: Option<String>,
}

impl Setup {
    pub fn validate(&self) -> Result<Rules> {
        let board: Option<Shape> = parsed("board", &self.board)?;
        let from = self.from.as_ref().map(|text| notation::parse(text, board));
        let from = from.transpose().map_err(fault("from"))?;
        let rules = Rules {
            shape: from.map(|grid| grid.shape()).or(board).unwrap_or(Shape::CLASSIC),
            target: target(self.target.unwrap_or(2048)).map_err(fault("target"))?,
            spawn: self.validate_spawn()?,
            spawn_cells: parsed("spawn-cells", &self.spawn_cells)?.unwrap_or(SpawnCells::Any),
            start_tiles: self.start_tiles.unwrap_or(2).try_into().unwrap_or(usize::MAX),
            loss: parsed("loss", &self.loss)?.unwrap_or(Loss::NoMove),
            from,
            player: parsed("player", &self.player)?.unwrap_or(Player::Best),
        };
        let allowed = (0..rules.shape.cells()).filter(|&cell| rules.may_spawn_in(cell)).count();
        if !(1..=allowed).contains(&rules.start_tiles) {
            return Err(fault("start-tiles")(format!(
                "the opening needs 1 to {allowed} tiles, as that many cells can take a spawn, not {}",
                rules.start_tiles
            )));
        }
        match from.map(|grid| grid.sum()) {
            Some(0) => Err(fault("from")("the position has no tile".into())),
            Some(sum) if rules.spawn.tiles_at(sum).is_empty() => Err(fault("from")(format!(
                "its tiles add up to {sum}, a sum that the spawn sequence {} never has",
                rules.spawn
            ))),
            _ => Ok(rules),
        }
    }

    fn validate_spawn(&self) -> Result<Spawn> {
        match (&self.spawn, &self.spawn_sequence) {
            (Some(_), Some(_)) => Err(Error::Usage("give spawn or spawn-sequence, not both".into())),
            (None, Some(sequence)) => Spawn::sequence(sequence).map_err(fault("spawn-sequence")),
            (weights, None) => {
                Spawn::weighted(weights.as_deref().unwrap_or("2:0.9,4:0.1")).map_err(fault("spawn"))
            }
        }
    }
}

impl Rules {
    /// The rules in full and in one spelling, so that equal rules give equal setups.
    pub fn setup(&self) -> Setup {
        let is_sequence = matches!(self.spawn, Spawn::Sequence(_));
        Setup {
            board: Some(self.shape.to_string()),
            target: Some(self.target.value()),
            spawn: (!is_sequence).then(|| self.spawn.to_string()),
            spawn_sequence: is_sequence.then(|| self.spawn.to_string()),
            spawn_cells: Some(self.spawn_cells.to_string()),
            start_tiles: Some(self.start_tiles as u64),
            loss: Some(self.loss.to_string()),
            from: self.from.map(|grid| grid.to_string()),
            player: Some(self.player.to_string()),
        }
    }
}

fn target(value: u64) -> std::result::Result<Tile, String> {
    if value < 4 {
        return Err(format!("{value} is below the smallest target, 4"));
    }
    value.try_into()
}

fn fault(key: &str) -> impl Fn(String) -> Error {
    move |cause| Error::Usage(format!("{key}: {cause}"))
}

fn parsed<T: FromStr<Err = String>>(key: &str, text: &Option<String>) -> Result<Option<T>> {
    text.as_deref().map(str::parse).transpose().map_err(fault(key))
}
