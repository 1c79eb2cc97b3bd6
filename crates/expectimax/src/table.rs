//! The values of a finished run, looked up in its file.

use std::collections::BTreeMap;

use rules::board::Word;
use rules::{Grid, Move, Player, Rules, Symmetry};
use runtime::Vectors;
use runtime::error::{Error, Result};
use store::{Folder, Log};

use crate::layers::Stored;
use crate::moves::Spawner;
use crate::problem::{Goal, Problem};
use crate::snapshot::{LayerId, Snapshot};
use crate::value::{Bounds, CappedScore, LowerBound, Objective, Probability, Score, Worth};

/// What a run says of one move in a position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup {
    /// It changes nothing, or the game is over.
    Illegal,
    /// The run's player may not make it: it leaves the region, or is not in the list of keys.
    Forbidden,
    /// Play from the run's start never comes to its afterstate.
    NotCovered,
    Worth(Worth),
}

pub struct Table {
    /// As the user gave them. In those of `problem`, the target may be a lower tile that play cannot reach.
    rules: Rules,
    problem: Problem,
    log: Log,
    snapshot: Snapshot,
}

impl Table {
    pub fn open(folder: &Folder, rules: &Rules, problem: &Problem, snapshot: Snapshot) -> Result<Self> {
        let log = Log::look_at(&folder.path().join(snapshot.table()), snapshot.bytes)?;
        Ok(Self { rules: rules.clone(), problem: snapshot.adapt(problem), log, snapshot })
    }

    pub fn gives_lower_bounds(&self) -> bool {
        self.problem.gives_lower_bounds()
    }

    /// What the run has proved of the whole game.
    pub fn answer(&self) -> Option<Worth> {
        self.snapshot.answer.map(|worth| self.snapshot.proved(&self.problem, worth))
    }

    pub(crate) fn problem(&self) -> &Problem {
        &self.problem
    }

    /// For each state, its moves in the order of `Move::ALL`. Each block of the file is read at most once.
    ///
    /// A formation lies in one corner, so a position that it does not cover is tried in each other orientation.
    /// A list of keys cannot be turned with it.
    pub fn moves(&self, states: &[Grid]) -> Result<Vec<[Lookup; 4]>> {
        let mut all = self.moves_as_they_lie(states)?;
        let turns = if self.rules.formation.is_some() && self.rules.player == Player::Best {
            Symmetry::of(self.rules.shape)
        } else {
            Vec::new()
        };
        for symmetry in turns.into_iter().skip(1) {
            let open = Vec::from_iter((0..states.len()).filter(|&at| fit(&all[at]) < Fit::Covered));
            let images = Vec::from_iter(open.iter().map(|&at| symmetry.image(&states[at])));
            for (at, turned) in open.into_iter().zip(self.moves_as_they_lie(&images)?) {
                if fit(&turned) > fit(&all[at]) {
                    all[at] = Move::ALL.map(|towards| turned[symmetry.image_of_move(towards) as usize]);
                }
            }
        }
        Ok(all)
    }

    fn moves_as_they_lie(&self, states: &[Grid]) -> Result<Vec<[Lookup; 4]>> {
        match self.problem.fits_nibbles() {
            true => self.moves_by_keys::<u64>(states),
            false => self.moves_by_keys::<u128>(states),
        }
    }

    fn moves_by_keys<W: Word>(&self, states: &[Grid]) -> Result<Vec<[Lookup; 4]>> {
        match (self.problem.goal, self.snapshot.cap) {
            (Goal::Bounds { .. }, _) => self.find::<W, Bounds, 2>(states),
            (Goal::Grown { .. }, _) => self.find::<W, LowerBound, 1>(states),
            (Goal::Score, None) => self.find::<W, Score, 1>(states),
            (Goal::Score, Some(_)) => self.find::<W, CappedScore, 2>(states),
            _ => self.find::<W, Probability, 1>(states),
        }
    }

    fn find<W: Word, O: Objective<N>, const N: usize>(&self, states: &[Grid]) -> Result<Vec<[Lookup; 4]>> {
        let (rules, spawner) = (&self.rules, Spawner::<W>::new(&self.problem, Vectors::PORTABLE));
        let worth = |value| {
            let worth = O::worth(value, rules).map(|worth| self.snapshot.proved(&self.problem, worth));
            worth.map_or(Lookup::NotCovered, Lookup::Worth)
        };
        let (mut all, reach) = (vec![[Lookup::Illegal; 4]; states.len()], rules.spawn.largest().value());
        // For each key that is wanted: the place of its move among all moves, and that move's score.
        let (mut wanted, mut moves) = (Vec::new(), Vec::new());
        for (place, found) in all.as_flattened_mut().iter_mut().enumerate() {
            let (state, towards) = (&states[place / 4], Move::ALL[place % 4]);
            let is_won = |grid: &Grid| !O::HAS_GAIN && rules.is_won(grid);
            let is_over = rules.is_lost_by_filling(state) && !is_won(state);
            let Some(after) = state.slide(towards).filter(|_| !is_over) else { continue };
            let phases = rules.player.phases_after(towards);
            *found = match () {
                () if phases.is_empty() || !rules.allows(&after) => Lookup::Forbidden,
                () if is_won(&after) => worth(O::WON),
                // No state of the table is further past the horizon than one spawn.
                () if rules.region.is_past_horizon(after.sum().saturating_sub(reach)) => Lookup::NotCovered,
                () if rules.region.is_past_horizon(after.sum()) => worth([0; N]),
                () => Lookup::NotCovered,
            };
            if *found == Lookup::NotCovered && self.problem.has_key_for(&after) {
                for phase in phases {
                    wanted.push(spawner.locate(&after, phase));
                    moves.push((place, state.gain(&after) as f64));
                }
            }
        }
        let found = moves.into_iter().zip(self.stored::<W, N>(wanted.into_iter())?);
        let mut values = Vec::from_iter(
            found.filter_map(|((place, gain), value)| Some((place, O::with_gain(value?, gain)))),
        );
        // A position does not show the place in a list of keys, so all the places that play has for it must agree.
        values.sort_unstable();
        values.dedup();
        for same_move in values.chunk_by(|a, b| a.0 == b.0) {
            if let &[(place, value)] = same_move {
                all.as_flattened_mut()[place] = worth(value);
            }
        }
        Ok(all)
    }

    /// The exact worth of each of these afterstates of the best player, where the run has it.
    pub(crate) fn worths_of_boards(
        &self,
        afterstates: impl Iterator<Item = Grid>,
    ) -> Result<Vec<Option<Worth>>> {
        if self.problem.fits_nibbles() {
            let spawner = Spawner::<u64>::new(&self.problem, Vectors::PORTABLE);
            self.worths(afterstates.map(|after| spawner.locate(&after, 0)))
        } else {
            let spawner = Spawner::<u128>::new(&self.problem, Vectors::PORTABLE);
            self.worths(afterstates.map(|after| spawner.locate(&after, 0)))
        }
    }

    /// The same by their layers and keys.
    pub(crate) fn worths<W: Word>(
        &self,
        keys: impl Iterator<Item = (LayerId, W)>,
    ) -> Result<Vec<Option<Worth>>> {
        let worth = match (self.problem.goal, self.snapshot.cap) {
            (Goal::Score, None) => Score::worth,
            (Goal::Probability, _) => Probability::worth,
            _ => return Err(Error::usage("the run has no exact values for the whole game")),
        };
        Ok(self.stored(keys)?.into_iter().map(|value| worth(value?, &self.rules)).collect())
    }

    /// The value of each key, if its layer has it.
    fn stored<W: Word, const N: usize>(
        &self,
        keys: impl Iterator<Item = (LayerId, W)>,
    ) -> Result<Vec<Option<[u64; N]>>> {
        let (mut by_layer, mut values) = (BTreeMap::<LayerId, (Vec<W>, Vec<u32>)>::new(), Vec::new());
        for (place, (layer, key)) in (0..).zip(keys) {
            by_layer.entry(layer).or_default().extend([(key, place)]);
            values.push([0; N]);
        }
        let mut missing = Vec::new();
        for (layer, (keys, places)) in by_layer {
            let stored = Stored::load(&self.log, self.snapshot.layer(layer))?;
            missing.extend(stored.look_up(&self.log, &keys, &places, &mut values)?);
        }
        let mut values = Vec::from_iter(values.into_iter().map(Some));
        missing.into_iter().for_each(|place| values[place as usize] = None);
        Ok(values)
    }
}

/// How well one orientation of a position suits a formation.
#[derive(PartialEq, PartialOrd)]
enum Fit {
    NoMoveAllowed,
    NotCovered,
    Covered,
}

fn fit(moves: &[Lookup; 4]) -> Fit {
    match () {
        () if moves.contains(&Lookup::NotCovered) => Fit::NotCovered,
        () if moves.iter().any(|value| matches!(value, Lookup::Worth(_))) => Fit::Covered,
        () => Fit::NoMoveAllowed,
    }
}
