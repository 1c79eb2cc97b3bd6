//! Rules that have been checked, and the plain game that they define.
//!
//! A *state* is a board with the player to move. An *afterstate* is the board after a move, before the
//! next tile appears. Engines are handed only [`Rules`], so they never meet rules that make no sense.

use std::ops::Deref;
use std::str::FromStr;

use crate::grid::Grid;
use crate::notation;
use crate::options::{Loss, Player, SpawnCells};
use crate::setting::{Invalid, Settings, Topic};
use crate::setup::Setup;
use crate::shape::{Move, Shape};
use crate::spawn::Spawn;
use crate::symmetry::Symmetry;
use crate::tile::Tile;

/// A valid game. Only [`Setup::validate`] makes one, and its [`RuleValues`] can be read but not changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules(RuleValues);

/// The value of each rule of [`Setup`].
#[derive(Clone, Debug, PartialEq)]
pub struct RuleValues {
    pub shape: Shape,
    pub target: Tile,
    pub spawn: Spawn,
    pub spawn_cells: SpawnCells,
    pub start_tiles: usize,
    pub loss: Loss,
    pub from: Option<Grid>,
    pub player: Player,
}

impl Deref for Rules {
    type Target = RuleValues;

    #[inline(always)]
    fn deref(&self) -> &RuleValues {
        &self.0
    }
}

/// One game: a start state, then each move with the state after the spawn that follows it.
pub struct Play {
    pub start: Grid,
    pub turns: Vec<(Move, Grid)>,
}

impl Setup {
    pub fn validate(&self) -> Result<Rules, Invalid> {
        let setup = self.with_defaults();
        let board: Shape = parsed("board", &setup.board)?;
        // A position that shows its rows sets the board, so only a board that was given binds it.
        let from =
            setup.from.as_ref().map(|text| notation::parse(text, self.board.as_ref().and(Some(board))));
        let from = from.transpose().map_err(Invalid::at("from"))?;
        let rules = Rules(RuleValues {
            shape: from.map_or(board, |grid| grid.shape()),
            target: target(setup.target.unwrap_or_default()).map_err(Invalid::at("target"))?,
            spawn: spawn(&setup)?,
            spawn_cells: parsed("spawn-cells", &setup.spawn_cells)?,
            start_tiles: setup.start_tiles.unwrap_or_default().try_into().unwrap_or(usize::MAX),
            loss: parsed("loss", &setup.loss)?,
            from,
            player: parsed("player", &setup.player)?,
        });
        rules.check_start().map(|()| rules)
    }

    /// Also refuses a rule that this kind of question would ignore.
    pub fn validate_for(&self, topic: Topic) -> Result<Rules, Invalid> {
        let rules = self.validate()?;
        match rules.setup().notable().into_iter().find(|(setting, _)| !setting.is_for(topic)) {
            Some((setting, text)) => {
                Err(Invalid { key: setting.key, why: format!("this kind of question cannot take `{text}`") })
            }
            None => Ok(rules),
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

    /// The same game to another target. No other rule limits the target, so the result is valid.
    pub fn with_target(&self, target: Tile) -> Self {
        Self(RuleValues { target, ..self.0.clone() })
    }

    /// The same game for another player. No other rule limits the player, so the result is valid.
    pub fn with_player(&self, player: Player) -> Self {
        Self(RuleValues { player, ..self.0.clone() })
    }

    /// The turns and reflections that leave every board's fate unchanged, the identity first.
    /// An engine may store one board for all its images under these, and under no others.
    pub fn symmetries(&self) -> Vec<Symmetry> {
        let keeps_spawns = |symmetry: &Symmetry| {
            let mut cells = 0..self.shape.cells();
            cells.all(|cell| self.may_spawn_in(cell) == self.may_spawn_in(symmetry.cell(self.shape, cell)))
        };
        match self.player {
            // Someone who presses fixed keys plays a board and its mirror image differently.
            Player::Keys(_) => vec![Symmetry::IDENTITY],
            Player::Best | Player::Any => Symmetry::of(self.shape).into_iter().filter(keeps_spawns).collect(),
        }
    }

    pub fn may_spawn_in(&self, cell: usize) -> bool {
        self.spawn_cells == SpawnCells::Any || self.shape.is_border(cell)
    }

    /// Every state that the adversary can make of an afterstate whose tiles add up to `sum`.
    pub fn spawns(&self, afterstate: &Grid, sum: u64) -> impl Iterator<Item = Grid> {
        let tiles = self.spawn.tiles_at(sum);
        (0..self.shape.cells())
            .filter(|&cell| afterstate.get(cell).is_none() && self.may_spawn_in(cell))
            .flat_map(move |cell| tiles.iter().map(move |&tile| afterstate.with(cell, Some(tile))))
    }

    pub fn is_won(&self, grid: &Grid) -> bool {
        grid.largest() >= Some(self.target)
    }

    /// Whether the board-full rule ends the game in this state. Test for the win first.
    pub fn is_lost_by_filling(&self, state: &Grid) -> bool {
        self.loss == Loss::BoardFull && state.is_full()
    }

    /// The player's options as `(move, afterstate, next phase)`. The *phase* is the place in a
    /// list of keys, and stays 0 for other players. No option means that the game is lost.
    pub fn replies(&self, state: &Grid, phase: usize) -> Vec<(Move, Grid, usize)> {
        if self.is_lost_by_filling(state) {
            return Vec::new();
        }
        let reply = |key, next| state.slide(key).map(|after| (key, after, next));
        match &self.player {
            Player::Keys(keys) => (phase..phase + keys.len())
                .find_map(|at| reply(keys[at % keys.len()], (at + 1) % keys.len()))
                .into_iter()
                .collect(),
            Player::Best | Player::Any => Move::ALL.into_iter().filter_map(|key| reply(key, 0)).collect(),
        }
    }

    fn check_start(&self) -> Result<(), Invalid> {
        let allowed = (0..self.shape.cells()).filter(|&cell| self.may_spawn_in(cell)).count();
        if !(1..=allowed).contains(&self.start_tiles) {
            return Err(Invalid::at("start-tiles")(format!(
                "the opening needs 1 to {allowed} tiles, as that many cells can take a spawn, not {}",
                self.start_tiles
            )));
        }
        match self.from.map(|grid| grid.sum()) {
            Some(0) => Err(Invalid::at("from")("the position has no tile".into())),
            Some(sum) if self.spawn.tiles_at(sum).is_empty() => Err(Invalid::at("from")(format!(
                "its tiles add up to {sum}, a sum that the spawn sequence {} never has",
                self.spawn
            ))),
            _ => Ok(()),
        }
    }
}

fn target(value: u64) -> Result<Tile, String> {
    if value < 4 {
        return Err(format!("{value} is below the smallest target, 4"));
    }
    value.try_into()
}

fn spawn(setup: &Setup) -> Result<Spawn, Invalid> {
    match (&setup.spawn, &setup.spawn_sequence) {
        (Some(weights), None) => Spawn::weighted(weights).map_err(Invalid::at("spawn")),
        (None, Some(sequence)) => Spawn::sequence(sequence).map_err(Invalid::at("spawn-sequence")),
        _ => Err(Invalid::at("spawn")("give it or spawn-sequence, not both".into())),
    }
}

/// For a rule that has a default, and so is never missing.
fn parsed<T: FromStr<Err = String>>(key: &'static str, text: &Option<String>) -> Result<T, Invalid> {
    text.as_deref().unwrap_or_default().parse().map_err(Invalid::at(key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_declared_defaults_are_in_the_one_spelling() {
        let classic = Setup::default().validate().unwrap().setup();
        assert_eq!(classic, Setup::default().with_defaults());
        assert_eq!(Vec::from_iter(classic.notable().into_iter().map(|(_, text)| text)), ["4x4", "2048"]);
    }

    #[test]
    fn a_key_replaces_its_rival_and_a_rule_is_never_ignored() {
        let mut setup = Setup::default();
        for (key, text) in [("spawn", "2"), ("Spawn_Sequence", "2,4"), ("target", "2^5"), ("player", "any")] {
            setup.set(key, text).unwrap();
        }
        assert_eq!((&setup.spawn, setup.target), (&None, Some(32)));
        assert!(setup.validate_for(Topic::Verdict).is_ok());
        assert_eq!(setup.validate_for(Topic::Count).unwrap_err().key, "player");
        assert!(serde_json::from_str::<Setup>(r#"{"gravity": "up"}"#).is_err());
    }
}
