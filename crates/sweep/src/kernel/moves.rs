//! Move tables: where each half of a listing goes, in each of the two directions along its lines.
//!
//! A move acts on the two halves separately, so a table has thousands of entries where the matrix
//! that it serves has millions of boards.

use runtime::control::{Control, Step};
use runtime::{CACHE_LINE_BYTES, prefetch, prefetch_all};

use super::lines::{LineMoves, SlidLine};
use super::view::{Half, Listing, View};
use crate::game::{Game, Weight};
use crate::layout::transpose::STRIP;
use crate::layout::{Class, Halves};

/// What a table takes for each route besides its entries.
pub const ROUTE_BYTES: usize = 150;

/// Where a move takes a half.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Win,
    /// It has tiles for two corners, which the limits forbid.
    Outside,
    Class(Class),
}

/// The numbers of the targets: these two, and then the classes.
const WIN: usize = 0;
const OUTSIDE: usize = 1;
const FIRST_CLASS: usize = 2;

/// The moves in one direction that end in one class, and either all change their half or all do not.
pub struct Route<Entries> {
    pub target: Target,
    /// A move is legal when it changes either half.
    pub changes: bool,
    /// Large tiles merged by choice. Each merge spends a spare.
    pub merges: u32,
    pub entries: Entries,
}

/// Towards position 0, and away from it.
pub type Moves<Entries> = [Vec<Route<Entries>>; 2];

/// `(lane or word, member of the target)`, ascending.
pub type Entries = Vec<(u32, u32)>;

/// How far prefetching runs ahead in the two lists of [`LaneEntries`].
const STRIPS_AHEAD: usize = 8;
const ENTRIES_AHEAD: usize = 2 * STRIP;
const ENTRIES_A_LINE: usize = CACHE_LINE_BYTES / size_of::<u32>();

/// For halves that are lanes: the rows of the target that each strip of lanes goes to.
pub struct LaneEntries {
    /// `row * 64 + lane`, by strip. In the coarse game a lane can go to several rows.
    entries: Vec<u32>,
    /// Where each strip's entries start, and which of its lanes have one.
    strips: Vec<(u32, u64)>,
}

impl LaneEntries {
    #[inline(always)]
    pub fn lanes(&self, strip: usize) -> u64 {
        self.strips[strip].1
    }

    /// Always, in the exact game.
    #[inline(always)]
    pub fn has_one_row_a_lane(&self, strip: usize) -> bool {
        self.strips[strip + 1].0 - self.strips[strip].0 == self.lanes(strip).count_ones()
    }

    /// Asks for the first strips. On a narrow board there are few others.
    pub fn prefetch(&self) {
        [0, STRIPS_AHEAD / 2].into_iter().for_each(|strip| prefetch(&self.strips, strip));
        prefetch_all(&self.entries[..self.entries.len().min(ENTRIES_AHEAD)]);
    }

    /// `(lane, row)`. Also asks for those of a later strip, since these lists are too many for the processor to follow.
    #[inline(always)]
    pub fn of_strip(&self, strip: usize) -> impl Iterator<Item = (usize, usize)> {
        let entries = &self.entries[self.strips[strip].0 as usize..self.strips[strip + 1].0 as usize];
        prefetch(&self.strips, strip + STRIPS_AHEAD);
        (0..STRIP / ENTRIES_A_LINE).for_each(|line| prefetch(entries, ENTRIES_AHEAD + line * ENTRIES_A_LINE));
        entries.iter().map(|&entry| (entry as usize % STRIP, entry as usize / STRIP))
    }

    /// For a listing of this size.
    pub fn of(moves: Moves<Entries>, size: usize) -> Moves<Self> {
        let finish = |Route { target, changes, merges, entries }| Route {
            target,
            changes,
            merges,
            entries: Self::new(entries, size),
        };
        moves.map(|routes| routes.into_iter().map(finish).collect())
    }

    fn new(pairs: Entries, size: usize) -> Self {
        let (mut strips, mut start) = (vec![(0, 0); size.div_ceil(STRIP) + 1], 0);
        for &(lane, _) in &pairs {
            let (count, lanes) = &mut strips[lane as usize / STRIP];
            (*count, *lanes) = (*count + 1, *lanes | 1 << (lane as usize % STRIP));
        }
        for (count, _) in &mut strips {
            (*count, start) = (start, start + *count);
        }
        Self {
            entries: pairs.iter().map(|&(lane, row)| row * STRIP as u32 + lane % STRIP as u32).collect(),
            strips,
        }
    }

    pub fn bytes(moves: &Moves<Self>) -> usize {
        let bytes = |Self { entries, strips }: &Self| size_of_val(&entries[..]) + size_of_val(&strips[..]);
        moves.iter().flatten().map(|route| ROUTE_BYTES + bytes(&route.entries)).sum()
    }
}

pub struct Builder<'a> {
    game: &'a Game,
    halves: &'a Halves,
    lines: &'a LineMoves,
    /// Of the halves before the move, with the spawn.
    weight: Weight,
    moves: Moves<Entries>,
    /// For each target: by direction and by whether the half changes, its route's place plus 1.
    routes: Vec<[[u16; 2]; 2]>,
    /// The places in `routes` that are in use.
    opened: Vec<usize>,
}

impl<'a> Builder<'a> {
    pub fn new(game: &'a Game, halves: &'a Halves, lines: &'a LineMoves, weight: Weight) -> Self {
        Self {
            game,
            halves,
            lines,
            weight,
            moves: Default::default(),
            routes: vec![[[0; 2]; 2]; FIRST_CLASS + halves.class_count()],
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
        let mut buffers = vec![Vec::new(); self.halves.lines];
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
                |index, tiles| self.add(index, tiles, &mut buffers),
            );
        }
        self.opened.drain(..).for_each(|number| self.routes[number] = [[0; 2]; 2]);
        Ok(std::mem::take(&mut self.moves))
    }

    #[inline(always)]
    fn add(&mut self, index: u32, tiles: u128, buffers: &mut [Vec<SlidLine>]) {
        let (mut moved, mut rest, bits) = ([SlidLine::default(); 2], tiles, 4 * self.lines.length);
        for _ in 0..self.halves.lines {
            moved = match self.lines.first_outcomes(rest & ((1 << bits) - 1)) {
                Some(line) => [self.join(moved[0], line[0]), self.join(moved[1], line[1])],
                None => [SlidLine { has_others: true, ..SlidLine::default() }; 2],
            };
            rest >>= bits;
        }
        for (direction, moved) in moved.into_iter().enumerate() {
            match moved.has_others {
                false => self.record(index, direction, moved),
                true => self.choose(index, direction, tiles, SlidLine::default(), buffers),
            }
        }
    }

    /// Follows every outcome of the lines in `tiles`, which has as many left as there are buffers.
    fn choose(
        &mut self,
        index: u32,
        direction: usize,
        tiles: u128,
        moved: SlidLine,
        buffers: &mut [Vec<SlidLine>],
    ) {
        let Some((buffer, buffers)) = buffers.split_first_mut() else {
            return self.record(index, direction, moved);
        };
        let bits = 4 * self.lines.length;
        for &line in self.lines.outcomes(tiles & ((1 << bits) - 1), direction == 1, buffer) {
            self.choose(index, direction, tiles >> bits, self.join(moved, line), buffers);
        }
    }

    /// Appends a line to the lines before it, which makes the numbers of segments those of quadrants.
    #[inline(always)]
    fn join(&self, before: SlidLine, line: SlidLine) -> SlidLine {
        SlidLine {
            wall: before.wall * self.halves.wall.segments.count() + line.wall,
            open: before.open * self.halves.open.segments.count() + line.open,
            changes: before.changes | line.changes,
            wins: before.wins | line.wins,
            has_others: before.has_others | line.has_others,
        }
    }

    #[inline(always)]
    fn record(&mut self, index: u32, direction: usize, moved: SlidLine) {
        let (target, member) = if moved.wins { (WIN, 0) } else { self.land(moved) };
        if self.routes[target][direction][usize::from(moved.changes)] == 0 {
            self.open_route(target, direction, moved.changes);
        }
        let route = usize::from(self.routes[target][direction][usize::from(moved.changes)]) - 1;
        self.moves[direction][route].entries.push((index, member));
    }

    /// The number of a half's target, and its own among the members there.
    #[inline(always)]
    fn land(&self, SlidLine { wall, open, .. }: SlidLine) -> (usize, u32) {
        let (class, half) = self.halves.locate(wall, open);
        match self.halves.members_of(class as usize).member(half) {
            Some(member) => (FIRST_CLASS + class as usize, member),
            None => {
                let weights = [self.halves.wall.kind(wall).weight, self.halves.open.kind(open).weight];
                assert!(!self.game.may_join(weights), "what a move gives within the limits is a landing");
                (OUTSIDE, 0)
            }
        }
    }

    #[cold]
    fn open_route(&mut self, number: usize, direction: usize, changes: bool) {
        let target = match number {
            WIN => Target::Win,
            OUTSIDE => Target::Outside,
            _ => Target::Class(self.halves.class(number - FIRST_CLASS)),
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
        self.routes[number][direction][usize::from(changes)] = self.moves[direction].len() as u16;
    }
}
