//! The inner loop: from an afterstate's key, through each spawn, to the keys of the moves.
//!
//! A spawn changes one row and one column. So the moves of the bare afterstate are put together
//! once, and each spawn swaps one line of them for another, found by one look-up for each axis.

use super::frames::{frame_bit, frames};
use crate::board::{Permutation, Word};
use crate::rules::{Loss, MAX_CELLS, Rules, Shape, Tile};

/// Lines of up to this many bits are slid by table.
const TABLE_BITS: usize = 20;
/// Marks of a line. They are four bits apart, so that those of a board's lines can be added up.
const MOVES_TOWARDS: u32 = 1;
const MOVES_AWAY: u32 = 1 << 4;
const WINS: u32 = 1 << 8;

/// The two moves along one axis.
#[derive(Clone, Copy, Default)]
pub struct Slid<W> {
    pub keys: [W; 2],
    /// Which keys lead on: the move is legal, and does not win.
    pub leads_on: [bool; 2],
    pub wins: bool,
    /// Both moves make the same merges.
    pub gain: u64,
}

/// A line slid towards position 0, and its reverse slid likewise.
#[derive(Clone, Copy, Default)]
struct Line<W> {
    slid: [W; 2],
    marks: u32,
    gain: u64,
}

struct Axis<W> {
    lines: usize,
    length: usize,
    line_bits: usize,
    line_mask: W,
    frame_bit: W,
    target: u8,
    /// By line: both results and the marks. Empty for lines that are too long.
    table: Vec<u64>,
    quarter_gains: Vec<u32>,
}

/// The moves of a whole board along an axis.
#[derive(Clone, Copy, Default)]
struct Base<W> {
    board: W,
    slid: [W; 2],
    flipped: [W; 2],
    marks: u32,
    gain: u64,
}

/// Where a cell is along an axis, in bits.
#[derive(Clone, Copy, Default)]
struct Place {
    line: u8,
    flipped_line: u8,
    position: u8,
}

struct Frame<W> {
    /// The lowest bit of each cell that can take a spawn.
    spawn_cells: W,
    all_cells: W,
    transpose: Permutation<W>,
    /// By a cell's lowest bit: along this frame's axis and across it.
    places: [[Place; 2]; 128],
}

pub struct Spawner<W> {
    axes: Vec<Axis<W>>,
    frames: Vec<Frame<W>>,
    /// 0 with one frame.
    frame_mask: W,
    is_line: bool,
    loses_when_full: bool,
}

impl<W: Word> Spawner<W> {
    pub fn new(rules: &Rules) -> Self {
        let (shape, walls) = (rules.shape, frames(rules.shape));
        let frame = |&wall| {
            let (lines, length) = shape.lines(wall);
            let (mut spawn_cells, mut all_cells, mut places) =
                (W::default(), W::default(), [[Place::default(); 2]; 128]);
            let mut transposed = Vec::new();
            for (line, position) in (0..lines).flat_map(|line| (0..length).map(move |at| (line, at))) {
                let cell = line * length + position;
                all_cells = all_cells.with(cell, 1);
                spawn_cells =
                    spawn_cells.with(cell, rules.may_spawn_in(shape.cell(wall, line, position)).into());
                places[cell * W::CELL_BITS] = [
                    Place::new::<W>(lines, length, line, position),
                    Place::new::<W>(length, lines, position, line),
                ];
                transposed.push(position * lines + line);
            }
            Frame { spawn_cells, all_cells, transpose: Permutation::new(&transposed), places }
        };
        let axis = |(frame, &wall)| Axis::new(shape.lines(wall), frame_bit(frame), rules.target);
        Self {
            axes: walls.iter().enumerate().map(axis).collect(),
            frames: walls.iter().map(frame).collect(),
            frame_mask: frame_bit(walls.len() - 1),
            is_line: shape.is_line(),
            loses_when_full: rules.loss == Loss::BoardFull,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.axes.iter().map(|axis| 12 * axis.table.len() as u64).sum()
    }

    /// The shape of [`Self::board`].
    pub fn shape(&self) -> Shape {
        Shape::new(self.axes[0].lines, self.axes[0].length).expect("it is the board's, turned")
    }

    /// One of the afterstate's turns, as a board of the first frame's shape.
    #[inline(always)]
    pub fn board(&self, key: W) -> W {
        match key & self.frame_mask == W::default() {
            true => key,
            false => self.frames[1].transpose.apply(key ^ self.frame_mask),
        }
    }

    /// Visits each state, cell by cell and then by the place of its tile in `tiles`, with its moves
    /// along both axes. Gives the number of cells that can take a spawn. Gains are 0 unless it `scores`.
    #[inline(always)]
    pub fn spawn(
        &self,
        scores: bool,
        key: W,
        tiles: &[Tile],
        mut visit: impl FnMut(usize, [Slid<W>; 2]),
    ) -> usize {
        let number = usize::from(key & self.frame_mask != W::default());
        let (frame, board) = (&self.frames[number], key ^ (key & self.frame_mask));
        let (along, across) = (&self.axes[number], &self.axes[self.axes.len() - 1 - number]);
        let taken = (1..W::CELL_BITS).fold(board, |taken, bit| taken | board >> bit);
        let mut empty = frame.spawn_cells ^ (frame.spawn_cells & taken);
        if self.loses_when_full && (frame.all_cells ^ (frame.all_cells & taken)).into().is_power_of_two() {
            (0..tiles.len()).for_each(|tile| visit(tile, Default::default()));
            return 1;
        }
        let base = along.base(scores, board);
        let cross =
            if self.is_line { Base::default() } else { across.base(scores, frame.transpose.apply(board)) };
        let mut cells = 0;
        while empty != W::default() {
            let [place, cross_place] = frame.places[empty.lowest_bit() & 127];
            empty = empty & (empty - W::from(1));
            cells += 1;
            for (index, tile) in tiles.iter().enumerate() {
                let first = along.moves(scores, &base, place, *tile);
                let second = if self.is_line {
                    Slid::default()
                } else {
                    across.moves(scores, &cross, cross_place, *tile)
                };
                visit(index, [first, second]);
            }
        }
        cells
    }
}

impl Place {
    fn new<W: Word>(lines: usize, length: usize, line: usize, position: usize) -> Self {
        let bits = |cells: usize| (cells * W::CELL_BITS) as u8;
        Self {
            line: bits(line * length),
            flipped_line: bits((lines - 1 - line) * length),
            position: bits(position),
        }
    }
}

impl<W: Word> Axis<W> {
    fn new((lines, length): (usize, usize), frame_bit: W, target: Tile) -> Self {
        let line_bits = length * W::CELL_BITS;
        let size = if line_bits <= TABLE_BITS { 1 << line_bits } else { 0 };
        let mut axis = Self {
            lines,
            length,
            line_bits,
            line_mask: W::low_ones(line_bits),
            frame_bit,
            target: target.exponent(),
            table: vec![0; size],
            quarter_gains: vec![0; size],
        };
        for code in 0..size {
            let line = W::narrow(code as u128);
            if (0..length).all(|position| line.get(position) < axis.target) {
                let Line { slid, marks, gain } = axis.slide(line);
                let [towards, away] = slid.map(|line| line.into() as u64);
                axis.table[code] = towards | away << TABLE_BITS | u64::from(marks) << (2 * TABLE_BITS);
                axis.quarter_gains[code] = (gain / 4) as u32;
            }
        }
        axis
    }

    #[inline(never)]
    fn slide(&self, line: W) -> Line<W> {
        let (mut tiles, mut count, mut reversed) = ([0; MAX_CELLS + 1], 0, W::default());
        for position in 0..self.length {
            tiles[count] = line.get(position);
            reversed = reversed << W::CELL_BITS | W::from(tiles[count].into());
            count += usize::from(tiles[count] != 0);
        }
        let (towards, gain, made) = merge::<W>(tiles[..count].iter());
        let (away, ..) = merge::<W>(tiles[..count].iter().rev());
        let marks = MOVES_TOWARDS * u32::from(towards != line)
            + MOVES_AWAY * u32::from(away != reversed)
            + WINS * (made >> self.target & 1) as u32;
        Line { slid: [towards, away], marks, gain }
    }

    #[inline(always)]
    fn line(&self, scores: bool, line: W) -> Line<W> {
        let code = if self.line_bits <= TABLE_BITS { line.into() as usize } else { 0 };
        let Some(&entry) = self.table.get(code) else { return self.slide(line) };
        let field = |at: usize| W::narrow((entry >> at & ((1 << TABLE_BITS) - 1)).into());
        Line {
            slid: [field(0), field(TABLE_BITS)],
            marks: (entry >> (2 * TABLE_BITS)) as u32,
            gain: if scores { 4 * u64::from(self.quarter_gains[code]) } else { 0 },
        }
    }

    #[inline(always)]
    fn base(&self, scores: bool, board: W) -> Base<W> {
        let mut base = Base { board, ..Base::default() };
        // A spawn replaces the only line, so nothing of it would be left.
        for number in 0..if self.lines == 1 { 0 } else { self.lines } {
            let shift = number * self.line_bits;
            let line = self.line(scores, board >> shift & self.line_mask);
            base.slid = [0, 1].map(|way| base.slid[way] | line.slid[way] << shift);
            base.flipped = [0, 1].map(|way| base.flipped[way] << self.line_bits | line.slid[way]);
            base.marks += line.marks;
            base.gain += line.gain;
        }
        base
    }

    #[inline(always)]
    fn moves(&self, scores: bool, base: &Base<W>, place: Place, tile: Tile) -> Slid<W> {
        let bare = base.board >> place.line.into() & self.line_mask;
        let old = if self.lines == 1 { Line::default() } else { self.line(scores, bare) };
        let new = self.line(scores, bare | W::from(tile.exponent().into()) << place.position.into());
        let marks = base.marks - old.marks + new.marks;
        let key = |way: usize| {
            let change = old.slid[way] ^ new.slid[way];
            let listed = base.slid[way] ^ change << place.line.into();
            listed.min(base.flipped[way] ^ change << place.flipped_line.into()) | self.frame_bit
        };
        let wins = marks >= WINS;
        let leads_on = |mark: u32| (marks & (15 * mark) != 0) & !wins;
        Slid {
            keys: [key(0), key(1)],
            leads_on: [leads_on(MOVES_TOWARDS), leads_on(MOVES_AWAY)],
            wins,
            gain: base.gain - old.gain + new.gain,
        }
    }
}

/// The packed line, the score gained, and a bit for each exponent that a merge made.
fn merge<'a, W: Word>(tiles: impl Iterator<Item = &'a u8>) -> (W, u64, u64) {
    let (mut line, mut end, mut unmerged, mut gain, mut made) = (W::default(), 0, 0, 0, 0);
    for &tile in tiles {
        let merges = tile == unmerged;
        end += usize::from(!merges);
        // A merge raises the tile that is already there by one.
        line = line.wrapping_add(W::from(if merges { 1 } else { tile.into() }) << ((end - 1) * W::CELL_BITS));
        let value = u64::from(merges) << (tile + 1);
        (gain, made, unmerged) = (gain + value, made | value, if merges { 0 } else { tile });
    }
    (line, gain, made)
}
