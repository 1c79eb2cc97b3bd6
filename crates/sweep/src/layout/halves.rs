//! Sorts the halves of one size into classes, and numbers the members of each.
//!
//! A class lists its patterns of occupied cells with the fewest tiles first, since moves that
//! start from few tiles then need only the start of a row. Within a pattern the order is that of
//! the digest in `docs/formats.md`: by the wall quadrant's weight, then by the open quadrant, then
//! by the wall quadrant. In a pruned pass the members are only the landings, in the same order.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::landings::{Landings, LineTest};
use super::quadrants::{Kind, Quadrants};
use crate::game::{Game, Weight};

/// Two full halves make no afterstate. Keeping full halves apart leaves that corner of a matrix out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Class {
    pub length: u8,
    pub lines: u8,
    pub is_full: bool,
    pub weight: Weight,
}

/// The members of a class that have the same occupied cells.
#[derive(Clone)]
pub struct Pattern {
    /// Has the bit `line * length + position` for each tile.
    pub mask: u32,
    pub members: Range<usize>,
    /// Where it starts among all the halves of its class, pruned or not.
    first_half: usize,
}

pub struct Members {
    pub class: Class,
    pub patterns: Vec<Pattern>,
    pub count: usize,
    /// Which halves of the class are members. `None` if all are.
    kept: Option<Landings>,
}

impl Members {
    /// From the number that [`Halves::locate`] gives. `None` for a half that is pruned away.
    #[inline(always)]
    pub fn member(&self, half: u32) -> Option<u32> {
        match &self.kept {
            Some(landings) => landings.number(half),
            None => Some(half),
        }
    }

    /// A member's pattern, and its number among all the halves of that pattern, pruned or not.
    pub fn within_pattern(&self, member: u32) -> (&Pattern, u64) {
        let (pattern, half) =
            (self.pattern_of(member), self.kept.as_ref().map_or(member, |kept| kept.member(member)));
        (pattern, u64::from(half) - pattern.first_half as u64)
    }

    /// The reverse. `None` if no member is there.
    pub fn member_at(&self, mask: u32, within: u64) -> Option<u32> {
        let pattern = self.pattern(mask)?;
        let member = self.member(u32::try_from(pattern.first_half as u64 + within).ok()?)?;
        pattern.members.contains(&(member as usize)).then_some(member)
    }

    fn only(&self, landings: Landings) -> Self {
        let mut patterns = self.patterns.clone();
        for Pattern { members, .. } in &mut patterns {
            *members = landings.before(members.start)..landings.before(members.end);
        }
        patterns.retain(|pattern| !pattern.members.is_empty());
        Self { class: self.class, patterns, count: landings.count, kept: Some(landings) }
    }

    pub fn pattern_of(&self, member: u32) -> &Pattern {
        &self.patterns[self.patterns.partition_point(|pattern| pattern.members.end <= member as usize)]
    }

    pub fn pattern(&self, mask: u32) -> Option<&Pattern> {
        self.patterns.iter().find(|pattern| pattern.mask == mask)
    }
}

/// All that is known of one class.
struct Entry {
    halves: Members,
    /// Its pairs of kinds in order, each by its place in [`Halves::starts`], and whether the limits allow it.
    pairs: Vec<(u32, bool)>,
    /// Found on first use, since a pass may need few of the classes.
    landings: OnceLock<Members>,
}

pub struct Halves {
    pub lines: usize,
    pub length: usize,
    pub wall: Quadrants,
    pub open: Quadrants,
    classes: Vec<Entry>,
    class_numbers: FxHashMap<(Weight, bool), usize>,
    /// For each kind of wall quadrant and each of open quadrant: their class, and their first member.
    starts: Vec<(u32, u32)>,
    /// In a pruned pass, the test of the lines that members may have.
    pruning: Option<LineTest>,
}

impl Halves {
    pub fn new(game: &Game, lines: usize, length: usize) -> Self {
        let [wall, open] = [length.div_ceil(2), length / 2].map(|width| Quadrants::new(game, lines, width));
        let mut pairs = Vec::new();
        for (wall_number, wall_kind) in wall.kinds.iter().enumerate() {
            for (open_number, open_kind) in open.kinds.iter().enumerate() {
                if let Some(mask) = packed_mask(wall_kind, open_kind, length) {
                    let (tiles, weight) = (mask.count_ones() as usize, wall_kind.weight + open_kind.weight);
                    let class = Class {
                        length: length as u8,
                        lines: lines as u8,
                        is_full: tiles == lines * length,
                        weight,
                    };
                    let (pair, size) = (
                        wall_number * open.kinds.len() + open_number,
                        wall_kind.count as usize * open_kind.count as usize,
                    );
                    pairs.push((class, tiles, mask, wall_kind.weight, pair, size));
                }
            }
        }
        pairs.sort_unstable();

        let mut starts = vec![(u32::MAX, 0); wall.kinds.len() * open.kinds.len()];
        let mut classes = Vec::new();
        for pairs in pairs.chunk_by(|a, b| a.0 == b.0) {
            let mut members = Members { class: pairs[0].0, patterns: Vec::new(), count: 0, kept: None };
            for pairs in pairs.chunk_by(|a, b| a.2 == b.2) {
                let first = members.count;
                for &(.., pair, size) in pairs {
                    starts[pair] = (classes.len() as u32, members.count as u32);
                    members.count += size;
                }
                members.patterns.push(Pattern {
                    mask: pairs[0].2,
                    members: first..members.count,
                    first_half: first,
                });
            }
            let mark = |&(class, .., wall_weight, pair, _): &(Class, _, _, Weight, usize, _)| {
                (pair as u32, game.may_join([wall_weight, class.weight - wall_weight]))
            };
            let pairs = pairs.iter().map(mark).collect();
            classes.push(Entry { halves: members, pairs, landings: OnceLock::new() });
        }
        let names = classes.iter().map(|entry| entry.halves.class);
        Self {
            lines,
            length,
            wall,
            open,
            class_numbers: names.map(|class| (class.weight, class.is_full)).zip(0..).collect(),
            classes,
            starts,
            pruning: game.pass.is_pruned().then(|| LineTest::new(game, length)),
        }
    }

    /// Some may have no member.
    pub fn class_count(&self) -> usize {
        self.classes.len()
    }

    pub fn class(&self, number: usize) -> Class {
        self.classes[number].halves.class
    }

    /// `None` if the class has none.
    pub fn members(&self, weight: Weight, is_full: bool) -> Option<&Members> {
        let members = self.class_numbers.get(&(weight, is_full)).map(|&number| self.members_of(number));
        members.filter(|members| members.count > 0)
    }

    /// Of a class, by its number.
    #[inline(always)]
    pub fn members_of(&self, class: usize) -> &Members {
        let Entry { halves, pairs, landings } = &self.classes[class];
        self.pruning
            .map_or(halves, |test| landings.get_or_init(|| halves.only(self.find_landings(pairs, test))))
    }

    /// Whether some half has this weight, even one that is pruned away.
    pub fn has_weight(&self, weight: Weight) -> bool {
        [false, true].iter().any(|&is_full| self.class_numbers.contains_key(&(weight, is_full)))
    }

    /// From the numbers of two quadrants to their class's number, and their number among all its halves.
    #[inline(always)]
    pub fn locate(&self, wall: u32, open: u32) -> (u32, u32) {
        let ((wall_kind, wall_ordinal), (open_kind, open_ordinal)) =
            (self.wall.ordinals[wall as usize], self.open.ordinals[open as usize]);
        let (class, first) = self.starts[wall_kind as usize * self.open.kinds.len() + open_kind as usize];
        (class, first + open_ordinal * self.wall.kinds[wall_kind as usize].count + wall_ordinal)
    }

    fn find_landings(&self, pairs: &[(u32, bool)], test: LineTest) -> Landings {
        let cells = |quadrants: &Quadrants, kind: usize, first: usize| {
            let place =
                |(line, position, code)| u128::from(code) << (4 * (line * self.length + first + position));
            let numbers = quadrants.kinds[kind].numbers.iter();
            Vec::from_iter(numbers.map(|&number| quadrants.tiles(number).map(place).sum::<u128>()))
        };
        let of_pair = |&(pair, is_allowed): &(u32, bool)| {
            let (wall, open) = (pair as usize / self.open.kinds.len(), pair as usize % self.open.kinds.len());
            if !is_allowed {
                return vec![false; (self.wall.kinds[wall].count * self.open.kinds[open].count) as usize];
            }
            let (walls, opens) =
                (cells(&self.wall, wall, 0), cells(&self.open, open, self.wall.segments.width()));
            Vec::from_iter(
                opens.iter().flat_map(|open| walls.iter().map(move |wall| test.passes(wall | open))),
            )
        };
        pairs.iter().flat_map(of_pair).collect()
    }

    /// `code_at` takes a line and a position. `None` for a half that is pruned away.
    pub fn locate_tiles(&self, code_at: impl Fn(usize, usize) -> u8) -> Option<(Class, u32)> {
        let number = |quadrants: &Quadrants, positions: Range<usize>| {
            (0..self.lines).fold(0, |number, line| {
                let codes = positions.clone().map(|position| code_at(line, position));
                number * quadrants.segments.count() + quadrants.segments.number(codes)
            })
        };
        let width = self.wall.segments.width();
        let (class, half) = self.locate(number(&self.wall, 0..width), number(&self.open, width..self.length));
        let members = self.members_of(class as usize);
        Some((members.class, members.member(half)?))
    }
}

/// `None` if a line would have a gap between its wall side and its open side.
fn packed_mask(wall: &Kind, open: &Kind, length: usize) -> Option<u32> {
    let mut lines = wall.tiles.iter().zip(&open.tiles).enumerate();
    lines.try_fold(0, |mask, (line, (&wall, &open))| {
        (open == 0 || wall == length.div_ceil(2))
            .then(|| mask | ((1 << (wall + open)) - 1) << (line * length))
    })
}
