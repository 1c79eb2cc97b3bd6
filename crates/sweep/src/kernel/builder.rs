//! Builds move tables, for a batch of halves at a time.
//!
//! Each step of a half waits for a look-up of the step before. With one short loop for each step, the processor works
//! on many halves at once.

use runtime::Vectors;
use runtime::control::{Control, Step};

use super::lines::{LineMoves, SlidLine};
use super::moves::{Entries, Moves, Route, Target};
use super::view::{Half, Listing, View};
use crate::game::{Game, Weight};
use crate::layout::{Class, Halves};

/// So many halves, with their outcomes, stay in the nearest cache.
const HALVES_A_BATCH: usize = 256;

/// The numbers of the targets: these two, and then the classes.
const WIN: u32 = 0;
const OUTSIDE: u32 = 1;
const FIRST_CLASS: u32 = 2;

/// One outcome of a half's move, as far as its lines have been slid.
#[derive(Clone, Copy)]
struct Outcome {
    /// The half's place in the batch.
    half: u32,
    slid: SlidLine,
}

pub struct Builder<'a> {
    game: &'a Game,
    halves: &'a Halves,
    lines: &'a LineMoves,
    vectors: Vectors,
    /// Of the halves before the move, with the spawn.
    weight: Weight,
    /// The batch: each half's lane or word, and its tiles.
    indexes: Vec<u32>,
    tiles: Vec<u128>,
    /// By direction, in the order of the batch.
    outcomes: [Vec<Outcome>; 2],
    moves: Moves<Entries>,
    /// For each target: by direction and by whether the half changes, its route's place plus 1.
    routes: Vec<[[u16; 2]; 2]>,
    /// The places in `routes` that are in use.
    opened: Vec<u32>,
}

impl<'a> Builder<'a> {
    pub fn new(
        game: &'a Game,
        halves: &'a Halves,
        lines: &'a LineMoves,
        vectors: Vectors,
        weight: Weight,
    ) -> Self {
        Self {
            game,
            halves,
            lines,
            vectors,
            weight,
            indexes: Vec::with_capacity(HALVES_A_BATCH),
            tiles: Vec::with_capacity(HALVES_A_BATCH),
            outcomes: Default::default(),
            moves: Default::default(),
            routes: vec![[[0; 2]; 2]; FIRST_CLASS as usize + halves.class_count()],
            opened: Vec::new(),
        }
    }

    pub fn build(
        &mut self,
        view: &View,
        half: Half,
        listing: &Listing,
        spawn: u8,
        control: &Control,
    ) -> Step<Moves<Entries>> {
        for &split in &listing.splits {
            // The halves of a long line can be so many that they would outlast a request to stop.
            if listing.size > 1 << 20 {
                control.check_stop()?;
            }
            view.for_each_state(
                half,
                split,
                spawn,
                #[inline(always)]
                |index, tiles| {
                    self.indexes.push(index);
                    self.tiles.push(tiles);
                    if self.tiles.len() == HALVES_A_BATCH {
                        self.add_batch();
                    }
                },
            );
        }
        self.add_batch();
        self.opened.drain(..).for_each(|number| self.routes[number as usize] = [[0; 2]; 2]);
        Ok(std::mem::take(&mut self.moves))
    }

    #[inline(never)]
    fn add_batch(&mut self) {
        let vectors = self.vectors;
        vectors.run(
            #[inline(always)]
            || {
                for outcomes in &mut self.outcomes {
                    outcomes.clear();
                    outcomes.extend(
                        (0..self.tiles.len() as u32).map(|half| Outcome { half, slid: SlidLine::default() }),
                    );
                }
                for line in 0..self.halves.lines {
                    if self.game.is_coarse() { self.slide_by_choice(line) } else { self.slide(line) }
                }
                self.record(0);
                self.record(1);
            },
        );
        self.indexes.clear();
        self.tiles.clear();
    }

    /// In an exact game, where a half has one outcome in each direction.
    #[inline(always)]
    fn slide(&mut self, line: usize) {
        let (cut, join) = (self.cutter(line), self.joiner());
        let [forwards, backwards] = &mut self.outcomes;
        for ((forwards, backwards), &tiles) in forwards.iter_mut().zip(backwards).zip(&self.tiles) {
            let slid = self.lines.only_outcomes(cut(tiles));
            forwards.slid = join(forwards.slid, slid[0]);
            backwards.slid = join(backwards.slid, slid[1]);
        }
    }

    /// Each outcome so far goes on with each of the line's.
    #[inline(always)]
    fn slide_by_choice(&mut self, line: usize) {
        let (cut, join, buffer) = (self.cutter(line), self.joiner(), &mut Vec::new());
        for (outcomes, is_backwards) in self.outcomes.iter_mut().zip([false, true]) {
            let mut longer = Vec::with_capacity(2 * outcomes.len());
            for &Outcome { half, slid } in &*outcomes {
                for &next in self.lines.outcomes(cut(self.tiles[half as usize]), is_backwards, buffer) {
                    longer.push(Outcome { half, slid: join(slid, next) });
                }
            }
            *outcomes = longer;
        }
    }

    /// Takes this line out of a half's tiles.
    #[inline(always)]
    fn cutter(&self, line: usize) -> impl Fn(u128) -> u128 + use<> {
        let bits = 4 * self.lines.length;
        move |tiles| tiles >> (line * bits) & ((1 << bits) - 1)
    }

    /// Appends a line to the lines before it, which makes the numbers of segments those of quadrants.
    #[inline(always)]
    fn joiner(&self) -> impl Fn(SlidLine, SlidLine) -> SlidLine + use<> {
        let [walls, opens] = [&self.halves.wall, &self.halves.open].map(|side| side.segments.count());
        move |before, line| SlidLine {
            wall: before.wall * walls + line.wall,
            open: before.open * opens + line.open,
            changes: before.changes | line.changes,
            wins: before.wins | line.wins,
        }
    }

    /// Adds the outcomes in one direction to their routes.
    #[inline(always)]
    fn record(&mut self, direction: usize) {
        let (outcomes, halves) = (std::mem::take(&mut self.outcomes[direction]), self.halves);
        let mut places = vec![(0, 0); outcomes.len()];
        for (place, Outcome { slid, .. }) in places.iter_mut().zip(&outcomes) {
            *place = halves.locate(slid.wall, slid.open);
        }
        for (place, &Outcome { slid, .. }) in places.iter_mut().zip(&outcomes) {
            *place = if slid.wins { (WIN, 0) } else { self.land(slid, *place) };
        }
        for (&(target, member), &Outcome { half, slid }) in places.iter().zip(&outcomes) {
            let mut route = self.routes[target as usize][direction][usize::from(slid.changes)];
            if route == 0 {
                route = self.open_route(target, direction, slid.changes);
            }
            self.moves[direction][usize::from(route) - 1].entries.push((self.indexes[half as usize], member));
        }
        self.outcomes[direction] = outcomes;
    }

    /// From what [`Halves::locate`] gives: the number of a half's target, and its own among the members there.
    #[inline(always)]
    fn land(&self, SlidLine { wall, open, .. }: SlidLine, (class, half): (u32, u32)) -> (u32, u32) {
        match self.halves.members_of(class as usize).member(half) {
            Some(member) => (FIRST_CLASS + class, member),
            None => {
                let weights = [self.halves.wall.kind(wall).weight, self.halves.open.kind(open).weight];
                assert!(!self.game.may_join(weights), "what a move gives within the limits is a landing");
                (OUTSIDE, 0)
            }
        }
    }

    /// Gives the route's place plus 1.
    #[cold]
    fn open_route(&mut self, number: u32, direction: usize, changes: bool) -> u16 {
        let target = match number {
            WIN => Target::Win,
            OUTSIDE => Target::Outside,
            _ => Target::Class(self.halves.class((number - FIRST_CLASS) as usize)),
        };
        let merges = match target {
            Target::Class(Class { weight, .. }) if self.game.is_coarse() => {
                let made = (self.weight.small() - weight.small()) >> (self.game.code(self.game.top) - 1);
                self.weight.large() + made - weight.large()
            }
            _ => 0,
        };
        self.opened.push(number);
        self.moves[direction].push(Route { target, changes, merges, entries: Vec::new() });
        let route = self.moves[direction].len() as u16;
        self.routes[number as usize][direction][usize::from(changes)] = route;
        route
    }
}
