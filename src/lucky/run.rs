//! The best case in its folder: widens the beams until both questions are settled or the effort is spent.

use std::io::Cursor;
use std::path::Path;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::hunt::{Game, Hunt};
use crate::certificate::witness;
use crate::formulas::moves::fewest_moves;
use crate::spelling::Spelling;
use rules::board::fits_nibbles;
use rules::{Rules, Setup, Tile};
use runtime::control::{Control, Work, step_of, to_milliseconds};
use runtime::error::{Error, Result};
use store::{Folder, Magic, Stored};

const FIRST_WIDTH: u64 = 8;
const WIDENING: u64 = 4;
const WITNESSES: [&str; 2] = ["fewest-moves.cert", "largest-tile.cert"];

/// The state of a run. Its layout is a stored format: see `docs/formats.md` before changing a field.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub setup: Setup,
    seconds: f64,
    /// For the fewest moves, and for the largest tile.
    quests: [Quest; 2],
    /// What a beam may spend, in millions of boards.
    pub effort: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Quest {
    /// The moves, or the exponent of the tile, of the best game so far.
    found: Option<u64>,
    has_witness: bool,
    is_exact: bool,
    /// Beams that have been run to their end.
    beams: u32,
    /// The effort that the next beam has proved to exceed.
    too_little: u64,
}

impl Stored for Checkpoint {
    const MAGIC: &Magic = b"S2048LIM";
    const VERSION: u32 = 1;
    type First = Self;
}

pub fn spelling(setup: &Setup) -> Spelling {
    Spelling::new("limits", setup)
}

pub struct Run {
    folder: Folder,
    checkpoint: Checkpoint,
}

impl Run {
    pub const USUAL_EFFORT: u64 = 50;

    /// `effort` replaces the run's own.
    pub fn open(path: &Path, setup: Setup, effort: Option<u64>) -> Result<Self> {
        let folder = Folder::lock(path)?;
        let fresh = Checkpoint {
            setup,
            seconds: 0.0,
            quests: Default::default(),
            effort: effort.unwrap_or(Self::USUAL_EFFORT),
        };
        let mut checkpoint = folder
            .take_up(fresh, |stored, asked| spelling(&stored.setup).differences(&spelling(&asked.setup)))?;
        checkpoint.effort = effort.unwrap_or(checkpoint.effort);
        Ok(Self { folder, checkpoint })
    }

    pub fn answer(mut self, control: &Control, note: &dyn Fn(&str)) -> Result<Report> {
        let rules = self.checkpoint.setup.validate().map_err(runtime::error::Error::usage)?;
        let was_finished = self.checkpoint.open_quest(&rules).is_none();
        let pause = step_of(self.work(&rules, control))?.err();
        let report = Report::new(
            &self.checkpoint,
            self.folder.path(),
            pause.map(|pause| pause.in_words(control.memory)),
        )?;
        self.folder.write_result(&report, was_finished, note)?;
        Ok(report)
    }

    fn work(&mut self, rules: &Rules, control: &Control) -> Work<()> {
        while let Some(number) = self.checkpoint.open_quest(rules) {
            let (started, mut quest, effort) =
                (Instant::now(), self.checkpoint.quests[number].clone(), self.checkpoint.effort);
            let is_for_moves = number == 0;
            let hunted = if is_for_moves {
                rules.clone()
            } else {
                rules.with_target(rules.tile_ceiling().min(Tile::MAX))
            };
            // Where there is a choice of spawns, each width is tried with the largest alone first.
            let kinds = if rules.spawn.tiles_at(0).len() > 1 { 2 } else { 1 };
            let hunt = Hunt {
                rules: &hunted,
                width: FIRST_WIDTH.saturating_mul(WIDENING.saturating_pow(quest.beams / kinds)) as usize,
                is_greedy: quest.beams % kinds + 1 < kinds,
                moves_to_beat: is_for_moves.then_some(quest.found.unwrap_or(u64::MAX)),
                effort: effort.saturating_mul(1_000_000),
            };
            control.progress.begin(format!("a beam of {} for {}", hunt.width, hunted.target), 0, None);
            let haul =
                if fits_nibbles(&hunted) { hunt.run::<u64>(control) } else { hunt.run::<u128>(control) }?;

            let is_better = |game: &Game| match is_for_moves {
                true => game.tile >= rules.target && quest.found.is_none_or(|moves| game.moves < moves),
                false => Some(game.tile.exponent().into()) > quest.found,
            };
            if let Some(game) = haul.best.filter(is_better) {
                let moves = self.save_witness(rules, &game, WITNESSES[number], control)?;
                quest.found = if is_for_moves { moves } else { Some(game.tile.exponent().into()) };
                quest.has_witness = moves.is_some();
            }
            // Past the largest target that can be named, nothing is known.
            let is_cut_short = !is_for_moves && quest.found == Some(Tile::MAX.exponent().into());
            quest.is_exact = haul.is_exact && !is_cut_short;
            match haul.is_out_of_effort || is_cut_short {
                true => quest.too_little = effort,
                false => quest.beams += 1,
            }
            self.checkpoint.quests[number] = quest;
            self.checkpoint.seconds += started.elapsed().as_secs_f64();
            self.folder.write_checkpoint(&self.checkpoint, &[])?;
        }
        Ok(())
    }

    /// The moves of the game, as the checker counts them. A 2 is no target, and has no witness.
    fn save_witness(&self, rules: &Rules, game: &Game, name: &str, control: &Control) -> Work<Option<u64>> {
        if game.tile.exponent() == 1 {
            return Ok(None);
        }
        let bytes = witness(&rules.with_target(game.tile), game.start, &game.afterstates, control)?;
        let checked = checker::check(Cursor::new(&bytes), control.memory);
        let verified = checked
            .map_err(|fault| Error::Failed(format!("a game that was found does not replay: {fault:?}")))?;
        self.folder.write_file(name, &bytes)?;
        Ok(Some(verified.states))
    }
}

impl Checkpoint {
    /// The least and the most that the largest tile can be.
    fn tiles(&self, rules: &Rules) -> (Tile, Tile) {
        let [moves, tile] = &self.quests;
        let found = tile.found.map_or(rules.tile_at_start(), |exponent| Tile::from_exponent(exponent as u8));
        let found = if moves.found.is_some() { found.max(rules.target) } else { found };
        let most = match (tile.is_exact, moves.is_exact && moves.found.is_none()) {
            (true, _) => found,
            (false, true) => rules.tile_ceiling().min(Tile::from_exponent(rules.target.exponent() - 1)),
            (false, false) => rules.tile_ceiling(),
        };
        (found, most.max(found))
    }

    /// The least and the most that the fewest moves can be. `None` if the target is out of reach.
    fn moves(&self, rules: &Rules) -> Option<(u64, Option<u64>)> {
        let Quest { found, is_exact, .. } = self.quests[0];
        (self.tiles(rules).1 >= rules.target)
            .then(|| (found.filter(|_| is_exact).unwrap_or(fewest_moves(rules)), found))
    }

    fn open_quest(&self, rules: &Rules) -> Option<usize> {
        let (found, most) = (self.quests[1].found, self.tiles(rules).1);
        let is_open = [
            self.moves(rules).is_some_and(|(least, found)| found != Some(least)),
            !self.quests[1].is_exact && found < Some(most.exponent().into()),
        ];
        let open = (0..2).filter(|&number| is_open[number] && self.quests[number].too_little < self.effort);
        open.min_by_key(|&number| self.quests[number].beams)
    }
}

/// The answer, as `result.json` holds it.
#[derive(Serialize)]
pub struct Report {
    format: &'static str,
    version: u32,
    /// Absent until settled, and null if the target is out of reach.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fewest_moves: Option<Option<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_tile: Option<Tile>,
    pub fewest_moves_at_least: Option<u64>,
    pub fewest_moves_at_most: Option<u64>,
    pub largest_tile_at_least: Tile,
    pub largest_tile_at_most: Tile,
    pub fewest_moves_witness: Option<String>,
    pub largest_tile_witness: Option<String>,
    /// Whether each was settled by listing every board, rather than by a game that meets its bound.
    #[serde(skip)]
    pub is_exact: [bool; 2],
    pub effort: u64,
    pub finished: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    pub rules: Setup,
    command: String,
    seconds: f64,
}

impl Report {
    pub fn new(checkpoint: &Checkpoint, folder: &Path, stopped: Option<String>) -> Result<Self> {
        let Checkpoint { setup, seconds, quests, effort } = checkpoint;
        let rules = setup.validate().map_err(runtime::error::Error::usage)?;
        let ((least_tile, most_tile), moves) = (checkpoint.tiles(&rules), checkpoint.moves(&rules));
        let witness = |number: usize| {
            quests[number].has_witness.then(|| folder.join(WITNESSES[number]).display().to_string())
        };
        let flag = if *effort == Run::USUAL_EFFORT { String::new() } else { format!(" --effort {effort}") };
        Ok(Self {
            format: "solve2048-limits",
            version: 1,
            fewest_moves: moves.map_or(Some(None), |(least, found)| (found == Some(least)).then_some(found)),
            largest_tile: (least_tile == most_tile).then_some(least_tile),
            fewest_moves_at_least: moves.map(|(least, _)| least),
            fewest_moves_at_most: moves.and_then(|(_, found)| found),
            largest_tile_at_least: least_tile,
            largest_tile_at_most: most_tile,
            fewest_moves_witness: witness(0),
            largest_tile_witness: witness(1),
            is_exact: [quests[0].is_exact, quests[1].is_exact],
            effort: *effort,
            finished: checkpoint.open_quest(&rules).is_none(),
            stopped,
            rules: setup.clone(),
            command: spelling(setup).command() + &flag,
            seconds: to_milliseconds(*seconds),
        })
    }

    pub fn is_settled(&self) -> bool {
        self.fewest_moves.is_some() && self.largest_tile.is_some()
    }
}
