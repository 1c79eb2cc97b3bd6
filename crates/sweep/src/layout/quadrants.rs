//! Numbers everything that a quadrant of an afterstate can hold.

use rustc_hash::FxHashMap;

use crate::game::{Game, Weight};

/// Numbers the packed contents of one line of a quadrant: fewer tiles first, then tile by tile.
#[derive(Clone)]
pub struct Segments {
    codes: u32,
    /// The first number for each count of tiles, and one past the last number.
    starts: Vec<u32>,
}

impl Segments {
    pub fn new(game: &Game, width: usize) -> Self {
        let codes = u32::from(game.greatest_code());
        Self {
            codes,
            starts: (0..=width as u32 + 1)
                .map(|tiles| (0..tiles).map(|fewer| codes.pow(fewer)).sum())
                .collect(),
        }
    }

    pub fn width(&self) -> usize {
        self.starts.len() - 2
    }

    pub fn count(&self) -> u32 {
        self.starts[self.width() + 1]
    }

    /// The codes end at the first 0, if there is one.
    pub fn number(&self, codes: impl IntoIterator<Item = u8>) -> u32 {
        let tiles = codes.into_iter().take_while(|&code| code > 0);
        let (count, ordinal) = tiles
            .fold((0, 0), |(count, ordinal), code| (count + 1, ordinal * self.codes + u32::from(code) - 1));
        self.starts[count] + ordinal
    }

    pub fn codes(&self, number: u32) -> impl ExactSizeIterator<Item = u8> {
        let tiles = self.starts.partition_point(|&start| start <= number) - 1;
        let ordinal = number - self.starts[tiles];
        (0..tiles as u32).rev().map(move |place| (ordinal / self.codes.pow(place) % self.codes) as u8 + 1)
    }
}

/// The quadrants that have the same occupied cells and the same weight.
pub struct Kind {
    /// How many tiles each line has.
    pub tiles: Vec<usize>,
    pub weight: Weight,
    pub count: u32,
    /// By ordinal.
    pub numbers: Vec<u32>,
}

/// A quadrant's number has a digit for each of its lines, the first line's the most significant.
pub struct Quadrants {
    pub lines: usize,
    pub segments: Segments,
    pub kinds: Vec<Kind>,
    /// For each number, its kind and its ordinal within that kind.
    pub ordinals: Vec<(u32, u32)>,
}

impl Quadrants {
    pub fn new(game: &Game, lines: usize, width: usize) -> Self {
        let mut all =
            Self { lines, segments: Segments::new(game, width), kinds: Vec::new(), ordinals: Vec::new() };
        let mut known = FxHashMap::default();
        for number in 0..all.segments.count().pow(lines as u32) {
            let (mut tiles, mut weight) = (vec![0; lines], Weight::default());
            for (line, _, code) in all.tiles(number) {
                tiles[line] += 1;
                weight = weight + game.weight_of(code);
            }
            let kind = *known.entry((tiles, weight)).or_insert_with_key(|(tiles, _)| {
                all.kinds.push(Kind { tiles: tiles.clone(), weight, count: 0, numbers: Vec::new() });
                all.kinds.len() - 1
            });
            all.ordinals.push((kind as u32, all.kinds[kind].count));
            all.kinds[kind].count += 1;
            all.kinds[kind].numbers.push(number);
        }
        all
    }

    /// The number of each line's segment.
    pub fn segments_of(&self, number: u32) -> impl Iterator<Item = u32> {
        let base = self.segments.count();
        (0..self.lines as u32).rev().map(move |place| number / base.pow(place) % base)
    }

    /// The line, the position within the quadrant, and the code of each tile.
    pub fn tiles(&self, number: u32) -> impl Iterator<Item = (usize, usize, u8)> {
        self.segments_of(number).enumerate().flat_map(move |(line, segment)| {
            self.segments.codes(segment).enumerate().map(move |(position, code)| (line, position, code))
        })
    }

    pub fn kind(&self, number: u32) -> &Kind {
        &self.kinds[self.ordinals[number as usize].0 as usize]
    }
}
