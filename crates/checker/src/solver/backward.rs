//! Undoes a move and the spawn before it.
//!
//! The earlier afterstate was packed against one of the four walls. For each wall in turn it is rebuilt
//! line by line: undo the line's merges, perhaps take the spawned tile out, and put the other tiles
//! into cells that keep the board packed against that wall.

use super::moves::{Board, code_at, occupied, with_code};
use super::numbering::contents;
use super::{FrameRules, Place, Solver};

impl Solver {
    /// Visits, once each, the boards of the layer `sum - spawned` from which that spawn and a move lead
    /// to this board or to a mirror image of it. It may also visit a few other boards of that layer.
    pub fn predecessors(&self, sum: u64, place: Place, spawned: u64, visit: impl FnMut(Place)) {
        let Some(earlier) = sum.checked_sub(spawned).filter(|&earlier| self.game.has_layer(earlier)) else {
            return;
        };
        if spawned >= self.game.target || !self.game.spawns_at(earlier).contains(&spawned) {
            return;
        }
        let (rules, board) = self.board(place);
        let sources = (0..rules.frame.lines).map(|line| {
            let mut sources = Vec::new();
            let visit = &mut |tiles| sources.push(tiles);
            self.unmerge(rules.frame.line(board, line), 0, (0, 0), rules.frame.length, visit);
            sources
        });
        let sources: Vec<Vec<Tiles>> = sources.collect();
        let mut places = Vec::new();
        for wall in rules.frame.directions() {
            let mut undo =
                Undo { rules, sources: &sources, wall, spawned: self.code(spawned), found: Vec::new() };
            undo.extend(0, (1 << rules.frame.length) - 1, 0, None);
            let frame = rules.frame.turned(wall);
            for (before, spawn) in undo.found {
                let state = before | spawn;
                let is_full = occupied(state).count_ones() as usize == frame.cells();
                if before == 0 || state == board || is_full && self.game.loses_when_full {
                    continue;
                }
                let before = rules.turner.turn(before)[wall];
                if !self.keeps(frame, before) {
                    continue;
                }
                let place = self.numbering.place(frame, before);
                places.push(place);
                if frame.lines % 2 == 1 || place.key[1] == place.key[2] {
                    places.push(self.numbering.place(frame, frame.flipped(before)));
                }
            }
        }
        // Boards with the same contents are in the layer together, so each contents is tested once.
        let mut tested = Vec::new();
        places.retain(|place| {
            let contents = contents(&place.key);
            if let Some(&(_, is_held)) = tested.iter().find(|&&(other, _)| other == contents) {
                return is_held;
            }
            let mass = earlier.checked_sub(u64::from(contents.1) * self.unit);
            let is_held = mass.is_some_and(|mass| self.game.holds(earlier, mass, contents.0));
            tested.push((contents, is_held));
            is_held
        });
        places.sort_unstable();
        places.dedup();
        places.into_iter().for_each(visit);
    }

    /// Whether some line of this length slides to `line`.
    pub(super) fn has_source(&self, line: Board, length: usize) -> bool {
        // A line with no equal neighbours slides to itself, which is quicker to see.
        let differs = |at| code_at(line, at) == 0 || code_at(line, at) != code_at(line, at - 1);
        let mut has_source = (1..length).all(differs);
        if !has_source {
            self.unmerge(line, 0, (0, 0), length, &mut |_| has_source = true);
        }
        has_source
    }

    /// Visits each way to continue `tiles`, to a length of at most `room`, with tiles that merge into
    /// `line`. The next may not be `waiting`, since it would have merged with the last one.
    fn unmerge(&self, line: Board, waiting: usize, tiles: Tiles, room: usize, visit: &mut impl FnMut(Tiles)) {
        let (code, (codes, count)) = (code_at(line, 0), tiles);
        if count + occupied(line).count_ones() as usize > room {
            return;
        } else if code == 0 {
            return visit(tiles);
        }
        let is_x = self.game.is_coarse() && code == self.tile_weights.len();
        if code != waiting {
            let longer = (codes | with_code(code, count), count + 1);
            self.unmerge(line >> 4, if is_x { 0 } else { code }, longer, room, visit);
        }
        for part in [code - 1, if is_x { code } else { 0 }] {
            if part != 0 && part != waiting {
                let longer = (codes | with_code(part, count) | with_code(part, count + 1), count + 2);
                self.unmerge(line >> 4, 0, longer, room, visit);
            }
        }
    }
}

/// Tiles side by side from the start of a line, and how many they are.
type Tiles = (Board, usize);

struct Undo<'a> {
    rules: &'a FrameRules,
    /// For each line, the tiles that it can have held before the move.
    sources: &'a [Vec<Tiles>],
    /// The direction in which the earlier afterstate was packed.
    wall: usize,
    spawned: usize,
    /// Each earlier afterstate, with a board that holds only its spawn.
    found: Vec<(Board, Board)>,
}

impl Undo<'_> {
    /// Adds a line to `before`, which has `done` lines. The last of those has tiles at the bits of `last`.
    fn extend(&mut self, done: usize, last: u32, before: Board, spawn: Option<Board>) {
        let frame = self.rules.frame;
        if done == frame.lines {
            return self.found.extend(spawn.map(|spawn| (before, spawn)));
        }
        let line = if self.wall == 3 { frame.lines - 1 - done } else { done };
        let first_cell = line * frame.length;
        for &(codes, count) in &self.sources[line] {
            for mask in self.masks(count, last) {
                self.extend(done + 1, mask, before | spread(codes, mask) << (4 * first_cell), spawn);
            }
            if spawn.is_some() || (0..count).all(|index| code_at(codes, index) != self.spawned) {
                continue;
            }
            for mask in self.masks(count - 1, last) {
                for position in (0..frame.length).filter(|position| mask >> position & 1 == 0) {
                    let (state, cell) =
                        (spread(codes, mask | 1 << position) << (4 * first_cell), first_cell + position);
                    if code_at(state, cell) == self.spawned && code_at(self.rules.spawn_cells, cell) == 1 {
                        let spawn = with_code(self.spawned, cell);
                        self.extend(done + 1, mask, before | (state - spawn), Some(spawn));
                    }
                }
            }
        }
    }

    /// The positions that `count` tiles can have in a line, if the board is to be packed. Where the wall
    /// runs along the lines, a tile needs a neighbour in the line before.
    fn masks(&self, count: usize, last: u32) -> impl Iterator<Item = u32> + use<> {
        let allowed = match self.wall {
            0 => (1 << count) - 1,
            1 => ((1 << count) - 1) << (self.rules.frame.length - count),
            _ => last,
        };
        let has_choice = allowed.count_ones() as usize > count;
        let next = move |&mask: &u32| (has_choice && mask != 0).then(|| (mask - 1) & allowed);
        std::iter::successors(Some(allowed), next).filter(move |mask| mask.count_ones() as usize == count)
    }
}

/// Puts tiles that stand side by side at the positions of a mask, in order.
fn spread(mut codes: Board, mut mask: u32) -> Board {
    let mut line = 0;
    while mask != 0 {
        line |= with_code(code_at(codes, 0), mask.trailing_zeros() as usize);
        (codes, mask) = (codes >> 4, mask & (mask - 1));
    }
    line
}
