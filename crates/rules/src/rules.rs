//! Rules that have been checked, and the plain game that they define.
//!
//! A *state* is a board with the player to move. An *afterstate* is the board after a move, before the
//! next tile appears. Engines are handed only [`Rules`], so they never meet rules that make no sense.

use std::ops::Deref;
use std::str::FromStr;

use crate::formation::{self, Formation};
use crate::grid::Grid;
use crate::notation;
use crate::options::{Loss, Player, SpawnCells};
use crate::region::{Kept, Region};
use crate::setting::{Invalid, Settings, Topic};
use crate::setup::Setup;
use crate::shape::{Move, Shape};
use crate::spawn::Spawn;
use crate::symmetry::Symmetry;
use crate::text;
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
    pub region: Region,
    pub formation: Option<Formation>,
    /// Set only by [`Rules::going_on_from`].
    afterstates: Vec<Grid>,
}

impl Deref for Rules {
    type Target = RuleValues;

    #[inline(always)]
    fn deref(&self) -> &RuleValues {
        &self.0
    }
}

impl Setup {
    pub fn validate(&self) -> Result<Rules, Invalid> {
        let setup = self.with_defaults();
        let board: Shape = parsed("board", &setup.board)?;
        let target = target(setup.target.unwrap_or_default()).map_err(Invalid::at("target"))?;
        let formation = setup.formation.as_ref().map(|typed| Formation::read(typed, &setup, board));
        let formation = formation.transpose()?;
        let from = setup.from.as_ref().map(|text| match &formation {
            Some(formation) => formation.read_start(text),
            // A position that shows its rows sets the board, so only a board that was given binds it.
            None => notation::parse(text, self.board.as_ref().and(Some(board))),
        });
        let from = from.transpose().map_err(Invalid::at("from"))?;
        let region = Region {
            kept: setup.keep.map(|least| kept(least, from)).transpose().map_err(Invalid::at("keep"))?,
            horizon: setup.horizon.or(formation.as_ref().map(|formation| formation.usual_horizon(target))),
        };
        let rules = Rules(RuleValues {
            shape: from.map_or(board, |grid| grid.shape()),
            target,
            spawn: spawn(&setup)?,
            spawn_cells: parsed("spawn-cells", &setup.spawn_cells)?,
            start_tiles: setup.start_tiles.unwrap_or_default().try_into().unwrap_or(usize::MAX),
            loss: parsed("loss", &setup.loss)?,
            from,
            player: parsed("player", &setup.player)?,
            region,
            formation,
            afterstates: Vec::new(),
        });
        rules.check_formation(&setup).and_then(|()| rules.check_start()).map(|()| rules)
    }

    /// Also refuses a rule that this kind of question would ignore.
    pub fn validate_for(&self, topic: Topic) -> Result<Rules, Invalid> {
        let rules = self.validate()?;
        if topic == Topic::Verdict && rules.player == Player::Random {
            return Err(Invalid::at("player")(
                "a verdict leaves nothing to chance. `any` asks whether every way to play wins".into(),
            ));
        }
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
        let usual_horizon = self.formation.as_ref().map(|formation| formation.usual_horizon(self.target));
        let setup = Setup {
            board: Some(self.shape.to_string()),
            target: Some(self.target.value()),
            spawn: (!is_sequence).then(|| self.spawn.to_string()),
            spawn_sequence: is_sequence.then(|| self.spawn.to_string()),
            spawn_cells: Some(self.spawn_cells.to_string()),
            start_tiles: Some(self.start_tiles as u64),
            loss: Some(self.loss.to_string()),
            from: self.from.map(|grid| grid.to_string()),
            player: Some(self.player.to_string()),
            keep: self.region.kept.as_ref().map(|kept| kept.least.value()),
            horizon: self.region.horizon.filter(|_| self.region.horizon != usual_horizon),
            ..Setup::default()
        };
        self.formation.iter().fold(setup, |setup, formation| formation.write(setup))
    }

    /// The same game within a region, going on from afterstates that lie in it and may hold large tiles.
    /// It serves to study one position, and no [`Setup`] describes it, so it cannot be stored.
    pub fn going_on_from(&self, afterstates: Vec<Grid>, region: Region) -> Self {
        Self(RuleValues { from: None, afterstates, region, ..self.0.clone() })
    }

    /// The afterstates that play starts from, if it does not start from a state.
    pub fn seeds(&self) -> Box<dyn Iterator<Item = Grid> + '_> {
        match &self.formation {
            Some(formation) if self.from.is_none() => formation.seeds(),
            _ => Box::new(self.afterstates.iter().copied()),
        }
    }

    /// The seed whose value is that of the game.
    pub fn first_seed(&self) -> Option<Grid> {
        self.seeds().next()
    }

    /// Whether odds under these rules are only a lower bound on those of the game that was asked about.
    /// A formation is a game of its own, horizon and all, so its odds are exact.
    pub fn is_restricted(&self) -> bool {
        self.formation.is_none() && !self.region.is_whole_game()
    }

    /// Reads a position of this game, in any notation. For a formation it may be a board of a real game.
    pub fn read_position(&self, typed: &str) -> Result<Grid, String> {
        match &self.formation {
            Some(_) => formation::read_position(typed, Some(self.shape)),
            None => notation::parse(typed, Some(self.shape)),
        }
    }

    /// The same game to another target. That may be a tile which no user may name, such as [`Tile::OUT_OF_REACH`].
    ///
    /// # Panics
    ///
    /// If it would change the target of a formation, which is checked against its spawns and sets its horizon.
    /// Only [`Setup::validate`] can do that. No other rule limits the target.
    pub fn with_target(&self, target: Tile) -> Self {
        assert!(self.formation.is_none() || target == self.target, "a formation keeps its target");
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
        let keeps_region = |&symmetry: &Symmetry| {
            self.region.is_kept_by(symmetry) && self.formation.iter().all(|each| each.is_kept_by(symmetry))
        };
        match self.player {
            // Someone who presses fixed keys plays a board and its mirror image differently.
            Player::Keys(_) => vec![Symmetry::IDENTITY],
            Player::Best | Player::Any | Player::Random => {
                Symmetry::of(self.shape).into_iter().filter(keeps_spawns).filter(keeps_region).collect()
            }
        }
    }

    /// Refuses a list of keys of which none can ever move, such as `left,right` on one column. Whoever asks
    /// for that has mixed up rows and columns. The rules are valid all the same, and stored runs may have them.
    pub fn check_keys(&self) -> Result<(), Invalid> {
        let can_move = |key: &Move| self.shape.lines(*key).1 > 1;
        match &self.player {
            Player::Keys(keys) if !keys.iter().any(can_move) => Err(Invalid::at("player")(format!(
                "`{}` can never move a tile on {}, as a board is rows x columns. Only {} can",
                self.player,
                self.shape,
                text::join(Move::ALL.into_iter().filter(can_move), " and ")
            ))),
            _ => Ok(()),
        }
    }

    pub fn may_spawn_in(&self, cell: usize) -> bool {
        self.spawn_cells == SpawnCells::Any || self.shape.is_border(cell)
    }

    /// Every state that the adversary can make of an afterstate whose tiles add up to `sum`.
    pub fn spawns(&self, afterstate: &Grid, sum: u64) -> impl Iterator<Item = Grid> {
        let tiles = self.spawn.tiles_at(sum);
        self.free_cells(afterstate)
            .flat_map(move |cell| tiles.iter().map(move |&tile| afterstate.with(cell, Some(tile))))
    }

    /// The cell and the value of a spawn by chance. The afterstate must have room for one.
    pub fn random_spawn(&self, afterstate: &Grid, random: &mut fastrand::Rng) -> (usize, Tile) {
        let chosen = random.usize(..self.free_cells(afterstate).count());
        let cell = self.free_cells(afterstate).nth(chosen).expect("it is one of those counted");
        (cell, self.spawn.roll(afterstate.sum(), random))
    }

    fn free_cells(&self, afterstate: &Grid) -> impl Iterator<Item = usize> {
        (0..self.shape.cells()).filter(|&cell| afterstate.get(cell).is_none() && self.may_spawn_in(cell))
    }

    pub fn is_won(&self, grid: &Grid) -> bool {
        match &self.formation {
            Some(formation) => formation.is_won(grid, self.target),
            None => grid.largest() >= Some(self.target),
        }
    }

    /// Whether the player may choose this afterstate: it wins, or has the kept and the large tiles in place.
    /// One that is past the horizon may be chosen, and loses.
    pub fn allows(&self, afterstate: &Grid) -> bool {
        let is_in_place = self.region.kept.iter().all(|kept| kept.holds_in(afterstate))
            && self.formation.iter().all(|formation| formation.fits(afterstate));
        is_in_place || self.is_won(afterstate)
    }

    /// Whether the board-full rule ends the game in this state. Test for the win first.
    pub fn is_lost_by_filling(&self, state: &Grid) -> bool {
        self.loss == Loss::BoardFull && state.is_full()
    }

    /// The player's options as `(move, afterstate, next phase)`. The *phase* is the place in a
    /// list of keys, and stays 0 for other players. No option means that the game is lost.
    /// A move that leaves the region is no option.
    pub fn replies(&self, state: &Grid, phase: usize) -> Vec<(Move, Grid, usize)> {
        if self.is_lost_by_filling(state) {
            return Vec::new();
        }
        let reply = |key, next| state.slide(key).map(|after| (key, after, next));
        let mut replies: Vec<_> = match &self.player {
            Player::Keys(keys) => (phase..phase + keys.len())
                .find_map(|at| reply(keys[at % keys.len()], (at + 1) % keys.len()))
                .into_iter()
                .collect(),
            Player::Best | Player::Any | Player::Random => {
                Move::ALL.into_iter().filter_map(|key| reply(key, 0)).collect()
            }
        };
        if !self.region.is_whole_game() {
            let is_in_time = |after: &Grid| !self.region.is_past_horizon(after.sum()) || self.is_won(after);
            replies.retain(|(_, after, _)| self.allows(after) && is_in_time(after));
        }
        replies
    }

    fn check_formation(&self, setup: &Setup) -> Result<(), Invalid> {
        let refuse = |key, why: &str| Err(Invalid { key, why: why.into() });
        let is_blocked = |seed: Grid| self.spawns(&seed, 0).next().is_none();
        match self.formation {
            None if setup.goal_cells.is_some() => refuse("goal-cells", "it needs a formation"),
            None if setup.seeds.is_some() => refuse("seeds", "it needs a formation"),
            None => Ok(()),
            Some(_) if setup.keep.is_some() => refuse("keep", "a formation has its own tiles to keep"),
            Some(_) if setup.spawn_sequence.is_some() => {
                refuse("spawn-sequence", "large tiles have no value, so the place in the sequence is unknown")
            }
            Some(_) if self.target <= self.spawn.largest() => {
                refuse("target", "that of a formation must be above every spawn")
            }
            Some(_) if self.target.value() > 16384 => {
                refuse("target", "that of a formation is at most 16384, as larger tiles are its large tiles")
            }
            Some(_) if self.region.horizon > Some(32768) => {
                refuse("horizon", "that of a formation is at most 32768, as such a tile is a large tile")
            }
            // Seeds that a move has made always have room, and there can be 400,000 of them.
            Some(_) if self.seeds().take(setup.seeds.as_ref().map_or(1, String::len)).any(is_blocked) => {
                refuse("seeds", "one of them has no cell for a spawn")
            }
            Some(_) => Ok(()),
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
            Some(0) if self.formation.is_none() => {
                Err(Invalid::at("from")("the position has no tile".into()))
            }
            Some(sum) if self.region.is_past_horizon(sum) => Err(Invalid::at("horizon")(format!(
                "the tiles of the start already add up to {sum}, so give a larger sum"
            ))),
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

fn kept(least: u64, from: Option<Grid>) -> Result<Kept, String> {
    let start = from.ok_or("it keeps tiles of the start, so give a position with --from")?;
    Ok(Kept::of(&start, least.try_into()?))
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
    #[should_panic = "a formation keeps its target"]
    fn no_formation_gets_a_target_that_was_not_checked() {
        let setup = Setup { formation: Some("L3".into()), target: Some(256), ..Setup::default() };
        setup.validate().unwrap().with_target(Tile::from_exponent(1));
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
