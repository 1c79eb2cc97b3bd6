//! Walks a proof forward in the checker's order, and makes the choices that keep it small.
//!
//! The walk takes one *layer* at a time: all boards with the same tile sum. Where the proved side is to act,
//! the finished engine (the *oracle*) says which options keep the claim true, and one of them is chosen.
//! Where the other side is to act, every option is followed. A proof is small when many lines of play run
//! into the same boards, so an option is preferred if it leads to boards that the proof has already.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::file::Choices;
use super::strategy::{Standing, Writer};
use checker::Claim;
use rules::board::{Expander, Key, Word};
use rules::{Grid, Move, Player, Rules};
use runtime::control::{Control, Stop, Work, base_bytes};
use runtime::error::Error;

/// A layer's spawns are chosen in this many waves. Each wave sees what the earlier ones chose, so that
/// similar afterstates, which fall in different waves, can be steered to the same boards.
const WAVES: usize = 16;
/// Work between looks at the clock.
const CHUNK: usize = 1 << 14;
/// A board that looks worse for the player is lost sooner, and so has a smaller proof. The proof is taken
/// to shrink by a factor of e for each rise of this much in `Looks::cost`.
const COST_SCALE: f32 = 8.0;
/// For the memory limit: a board of the current layer is held with its options, and so takes as much room
/// as this many boards of later layers.
const BOARDS_IN_HAND: usize = 20;

/// Whether a packed afterstate is safe, if that is known.
type Oracle<'a, W> = &'a (dyn Fn(Key<W>) -> Option<bool> + Sync);

pub(crate) struct Prover<'a, W: Word> {
    expander: Expander<W>,
    claim: Claim,
    oracle: Oracle<'a, W>,
    control: &'a Control,
    /// The memory that the oracle takes.
    held: u64,
    strategy: Option<&'a mut Writer>,
    choices: Choices,
    /// The states that the walk has yet to visit, by tile sum.
    states: BTreeMap<u64, Vec<Key<W>>>,
    /// The afterstates that the spawns chosen so far have added to the proof, by tile sum.
    promised: BTreeMap<u64, FxHashSet<Key<W>>>,
}

/// The player's options in one state.
#[derive(Clone, Copy, Default)]
struct MoveChoices<W: Word> {
    winning: Option<Move>,
    /// By `Move`.
    keys: [Option<Key<W>>; 4],
}

impl<W: Word> MoveChoices<W> {
    fn keys(&self) -> impl Iterator<Item = Key<W>> + use<W> {
        self.keys.into_iter().flatten()
    }

    fn is_dead(&self) -> bool {
        self.winning.is_none() && self.keys().next().is_none()
    }
}

impl<'a, W: Word> Prover<'a, W> {
    pub fn new(
        rules: &Rules,
        claim: Claim,
        oracle: Oracle<'a, W>,
        control: &'a Control,
        held: u64,
        strategy: Option<&'a mut Writer>,
    ) -> Self {
        let (states, promised, choices) = Default::default();
        Self {
            expander: Expander::new(rules),
            claim,
            oracle,
            control,
            held,
            strategy,
            choices,
            states,
            promised,
        }
    }

    /// Gives the choices and, for `not-always`, the start state that the adversary picks.
    pub fn prove(self) -> Work<(Choices, Option<Grid>)> {
        let rules = &self.expander.rules;
        let is_lost = |start: &Grid| !rules.is_won(start) && self.serves(&self.options(W::pack(start), 0));
        let start = match self.claim {
            Claim::Always => None,
            _ => {
                let flow = rules.for_each_start(|start| match self.control.check_stop() {
                    Ok(()) if !is_lost(&start) => ControlFlow::Continue(()),
                    stop => ControlFlow::Break(stop.map(|()| start)),
                });
                Some(flow.break_value().ok_or_else(unsupported)??)
            }
        };
        Ok((self.prove_from(start)?, start))
    }

    /// `start` is the opening to choose, or `None` to follow them all.
    pub fn prove_from(mut self, start: Option<Grid>) -> Work<Choices> {
        let rules = self.expander.rules.clone();
        match start {
            Some(start) => self.open_with(start)?,
            None => {
                let flow = rules.for_each_start(|start| match self.add_start(&start) {
                    Ok(()) => ControlFlow::Continue(()),
                    Err(stop) => ControlFlow::Break(stop),
                });
                flow.break_value().map_or(Ok(()), Err)?;
            }
        }
        while let Some((sum, mut states)) = self.states.pop_first() {
            self.control.progress.describe(format!("sum {sum}"));
            self.promised.remove(&sum);
            states.par_sort_unstable_by_key(in_order);
            states.dedup();
            self.check(states.capacity() + BOARDS_IN_HAND * states.len())?;
            let afterstates = self.play(sum, &states)?;
            drop(states);
            self.control.progress.advance(afterstates.len() as u64);
            match self.claim {
                Claim::Always => self.follow_spawns(sum, &afterstates)?,
                _ => self.choose_spawns(sum, &afterstates)?,
            }
        }
        Ok(self.choices)
    }

    /// Records the spawns that make this opening. A given position needs none.
    fn open_with(&mut self, start: Grid) -> Work<()> {
        let (mut taken, mut sum) = (W::default(), 0);
        for _ in start.tiles().filter(|_| self.expander.rules.from.is_none()) {
            let mut placements = self.expander.placements(taken, sum).enumerate();
            let (index, (cell, tile)) = placements
                .find(|&(_, (cell, tile))| start.get(cell) == Some(tile))
                .ok_or_else(unsupported)?;
            self.choices.push_spawn(index);
            (taken, sum) = (taken.with(cell, 1), sum + tile.value());
        }
        self.add_start(&start)
    }

    fn add_start(&mut self, start: &Grid) -> Work<()> {
        if !self.expander.rules.is_won(start) {
            self.states.entry(start.sum()).or_default().push(self.expander.key(W::pack(start), 0));
        }
        self.check(0)
    }

    fn options(&self, state: W, phase: u8) -> MoveChoices<W> {
        let mut options = MoveChoices::default();
        self.expander.moves(state, phase.into(), |towards, key| match key {
            Some(key) => options.keys[towards as usize] = Some(key),
            None => options.winning = Some(towards),
        });
        options
    }

    /// Makes the player's moves in one layer, and gives the afterstates that the proof goes on from, in order.
    fn play(&mut self, sum: u64, states: &[Key<W>]) -> Work<Vec<Key<W>>> {
        let options = self.map(states, |state| self.options(state.board, state.phase))?;
        let chooses = match self.expander.rules.player {
            Player::Best => self.claim != Claim::NotAlways,
            Player::Any | Player::Random => self.claim != Claim::Always,
            Player::Keys(_) => false,
        };
        // Each move is sorted with its number, so that it learns its afterstate's place without a search.
        let numbered = options.iter().flat_map(|options| options.keys).zip(0u32..);
        let mut moves = Vec::from_iter(numbered.filter_map(|(key, number)| Some((key?, number))));
        moves.par_sort_unstable_by_key(|(key, _)| in_order(key));
        let (mut keys, mut uses, mut places) = (Vec::new(), Vec::new(), vec![[None; 4]; options.len()]);
        for same in moves.chunk_by(|a, b| a.0 == b.0) {
            for &(_, number) in same.iter().filter(|_| chooses) {
                places.as_flattened_mut()[number as usize] = Some(keys.len() as u32);
            }
            keys.push(same[0].0);
            uses.push(same.len() as u32);
        }
        drop(moves);
        let standings = match chooses {
            true => self.choose_moves(&options, places, &keys, &uses)?,
            false => vec![Some(Standing::InProof); keys.len()],
        };
        let with = |standing| {
            let fitting = keys.iter().zip(&standings).filter(|&(_, &each)| each == Some(standing));
            fitting.map(|(&key, _)| key).collect::<Vec<_>>()
        };
        if let Some(strategy) = &mut self.strategy {
            Standing::ALL
                .into_iter()
                .try_for_each(|standing| strategy.add(sum, standing, &with(standing)))?;
        }
        Ok(with(Standing::InProof))
    }

    /// Chooses a move for each state, preferring afterstates that other states use too. States with only one
    /// good afterstate go first, as those are in any case needed.
    ///
    /// `usable` has the place in `keys` of each move's afterstate, and `uses` counts the moves to each.
    fn choose_moves(
        &mut self,
        options: &[MoveChoices<W>],
        mut usable: Vec<[Option<u32>; 4]>,
        keys: &[Key<W>],
        uses: &[u32],
    ) -> Work<Vec<Option<Standing>>> {
        let must_win = self.claim != Claim::NotAlways;
        let is_safe = self.map(keys, |&key| (self.oracle)(key))?;
        for place in usable.as_flattened_mut() {
            *place = place.filter(|&place| is_safe[place as usize] == Some(must_win));
        }
        let mut is_chosen = vec![false; keys.len()];
        let ending = |options: &MoveChoices<W>| options.winning.filter(|_| must_win);
        for (options, usable) in options.iter().zip(&usable) {
            let mut places = usable.iter().flatten();
            if let (None, Some(&only)) = (ending(options), places.next())
                && places.all(|&place| place == only)
            {
                is_chosen[only as usize] = true;
            }
        }
        for (options, usable) in options.iter().zip(&usable).filter(|(options, _)| !options.is_dead()) {
            let towards = ending(options).or_else(|| {
                let moves =
                    Move::ALL.into_iter().zip(usable).filter_map(|(to, &at)| Some((to, at? as usize)));
                let (towards, place) = moves.max_by_key(|&(_, place)| (is_chosen[place], uses[place]))?;
                is_chosen[place] = true;
                Some(towards)
            });
            self.choices.push_move(towards.ok_or_else(unsupported)?);
        }
        let standing = |(is_chosen, is_safe): (bool, Option<bool>)| match is_chosen {
            true => Some(Standing::InProof),
            false => is_safe.map(|is_safe| if is_safe { Standing::Safe } else { Standing::Lost }),
        };
        Ok(is_chosen.into_iter().zip(is_safe).map(standing).collect())
    }

    fn follow_spawns(&mut self, sum: u64, afterstates: &[Key<W>]) -> Work<()> {
        let (expander, rules) = (&self.expander, &self.expander.rules);
        for &tile in rules.spawn.tiles_at(sum).iter().filter(|&&tile| tile < rules.target) {
            for chunk in afterstates.chunks(CHUNK) {
                self.check(afterstates.len())?;
                let states = chunk.par_iter().flat_map_iter(|&Key { board, phase }| {
                    let placements = expander.placements(board, sum).filter(|&(_, each)| each == tile);
                    placements
                        .map(move |(cell, _)| expander.key(board.with(cell, tile.exponent()), phase.into()))
                });
                self.states.entry(sum + tile.value()).or_default().par_extend(states);
            }
        }
        Ok(())
    }

    fn choose_spawns(&mut self, sum: u64, afterstates: &[Key<W>]) -> Work<()> {
        let mut indices = vec![0; afterstates.len()];
        for wave in 0..WAVES.min(afterstates.len()) {
            self.check(BOARDS_IN_HAND * afterstates.len() / WAVES + 2 * afterstates.len())?;
            let places: Vec<usize> = (wave..afterstates.len()).step_by(WAVES).collect();
            let chosen = self.map(&places, |&place| self.choose_spawn(sum, afterstates[place]))?;
            for (place, chosen) in places.into_iter().zip(chosen) {
                let (index, next) = chosen.ok_or_else(unsupported)?;
                indices[place] = index;
                if let Some((sum, state, options)) = next {
                    self.states
                        .entry(sum)
                        .or_default()
                        .push(self.expander.key(state.board, state.phase.into()));
                    self.promised.entry(sum).or_default().extend(options.keys());
                }
            }
        }
        indices.into_iter().for_each(|index| self.choices.push_spawn(index));
        Ok(())
    }

    /// Of the spawns that serve the claim, the one that adds least to the proof: its index, and
    /// unless it wins, the state that it makes.
    #[expect(clippy::type_complexity, reason = "one caller takes it apart at once")]
    fn choose_spawn(
        &self,
        sum: u64,
        after: Key<W>,
    ) -> Option<(usize, Option<(u64, Key<W>, MoveChoices<W>)>)> {
        let mut candidates = Vec::with_capacity(16);
        for (index, (cell, tile)) in self.expander.placements(after.board, sum).enumerate() {
            if tile >= self.expander.rules.target {
                if self.claim == Claim::Possible {
                    return Some((index, None));
                }
                continue;
            }
            let (sum, state) =
                (sum + tile.value(), Key { board: after.board.with(cell, tile.exponent()), ..after });
            let (options, promised) = (self.options(state.board, state.phase), self.promised.get(&sum));
            let new = options.keys().filter(|key| promised.is_none_or(|promised| !promised.contains(key)));
            let growth = new.fold(0.0, |growth, key| {
                growth + (-(self.expander.cost(key.board) as f32) / COST_SCALE).exp()
            });
            if growth == 0.0 && self.serves(&options) {
                return Some((index, Some((sum, state, options))));
            }
            candidates.push((growth, index, (sum, state, options)));
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (_, index, next) = candidates.into_iter().find(|(.., (_, _, options))| self.serves(options))?;
        Some((index, Some(next)))
    }

    /// Whether the claim holds in a state with these options, when the spawns are chosen.
    fn serves(&self, options: &MoveChoices<W>) -> bool {
        let is_lost = |key| (self.oracle)(key) == Some(false);
        match (self.claim, &self.expander.rules.player) {
            (Claim::NotAlways, Player::Any) => options.is_dead() || options.keys().any(is_lost),
            (Claim::NotAlways, _) => options.winning.is_none() && options.keys().all(is_lost),
            _ => options.winning.is_some() || options.keys().any(|key| (self.oracle)(key) == Some(true)),
        }
    }

    fn map<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Sync) -> Work<Vec<U>> {
        let mut results = Vec::with_capacity(items.len());
        for chunk in items.chunks(CHUNK) {
            self.control.check_stop()?;
            results.par_extend(chunk.par_iter().with_min_len(64).map(&work));
        }
        Ok(results)
    }

    /// `in_hand` is the room that the current layer takes, in boards.
    fn check(&self, in_hand: usize) -> Work<()> {
        let waiting = self.states.values().map(Vec::capacity);
        let boards =
            waiting.chain(self.promised.values().map(|set| 2 * set.capacity())).sum::<usize>() + in_hand;
        let own = boards * size_of::<Key<W>>() + 2 * self.choices.bytes.capacity();
        self.control.check_stop()?;
        let threads = rayon::current_num_threads() as u64;
        Ok(self.control.check_memory(base_bytes(threads) + self.held + own as u64)?)
    }
}

fn in_order<W: Word>(key: &Key<W>) -> (u8, W) {
    (key.phase, key.board)
}

fn unsupported() -> Stop {
    Error::Contradiction(
        "the engine's table does not support its verdict. This is a bug: do not rely on the run".into(),
    )
    .into()
}
