//! Boards, and the moves of 2048 on them.
//!
//! A board is a number with four bits for each cell. They hold a *code*: 0 for an empty cell, 1 for
//! the game's smallest tile, 2 for twice that, and so on. The cells are numbered along *lines*, and
//! every line starts at the wall that the tiles were last moved towards:
//!
//! ```text
//! wall |  0  1  2  3     line 0
//!      |  4  5  6  7     line 1
//!      |  8  9 10 11     line 2
//! ```
//!
//! Tiles only ever slide towards the start of their line. For the other three moves, the board is
//! turned first.

pub type Board = u128;

/// A board as seen from each of the four directions. The first is the board itself.
pub type Turned = [Board; 4];

/// The lowest bit of every cell.
const ONES: Board = Board::MAX / 15;

pub fn code_at(board: Board, cell: usize) -> usize {
    (board >> (4 * cell)) as usize & 15
}

pub fn with_code(code: usize, cell: usize) -> Board {
    (code as Board) << (4 * cell)
}

/// The lowest bit of every cell that holds a tile.
pub fn occupied(board: Board) -> Board {
    (board | board >> 1 | board >> 2 | board >> 3) & ONES
}

pub fn has_code(board: Board, code: usize) -> bool {
    occupied(board ^ (ONES * code as Board)) != ONES
}

/// A board's size as seen from a wall. A board that is not square has two frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub lines: usize,
    pub length: usize,
}

impl Frame {
    pub const FOUR_BY_FOUR: Self = Self { lines: 4, length: 4 };

    pub fn cells(self) -> usize {
        self.lines * self.length
    }

    /// The directions are: 0 to the start of the lines, 1 to their end, 2 to the first line, 3 to the
    /// last line. A single line has only the first two.
    pub fn directions(self) -> std::ops::Range<usize> {
        0..if self.lines == 1 { 2 } else { 4 }
    }

    /// The frame whose lines start at the wall in this direction.
    pub fn turned(self, direction: usize) -> Self {
        if direction < 2 { self } else { Self { lines: self.length, length: self.lines } }
    }

    /// Where a cell lies in the turned frame.
    fn turned_cell(self, direction: usize, cell: usize) -> usize {
        let (line, position) = (cell / self.length, cell % self.length);
        match direction {
            0 => cell,
            1 => line * self.length + self.length - 1 - position,
            2 => position * self.lines + line,
            _ => position * self.lines + self.lines - 1 - line,
        }
    }

    pub fn is_border(self, cell: usize) -> bool {
        [0, self.lines - 1].contains(&(cell / self.length))
            || [0, self.length - 1].contains(&(cell % self.length))
    }

    pub fn line(self, board: Board, line: usize) -> Board {
        board >> (4 * self.length * line) & ((1 << (4 * self.length)) - 1)
    }

    /// The board with its lines in the opposite order.
    pub fn flipped(self, board: Board) -> Board {
        (0..self.lines).fold(0, |flipped, line| flipped << (4 * self.length) | self.line(board, line))
    }
}

/// Turns the boards of one frame in all four directions at once.
pub struct Turner {
    /// For each cell and code: the four turned boards that hold just that tile.
    tiles: Vec<[Turned; 16]>,
}

impl Turner {
    pub fn new(frame: Frame) -> Self {
        let turned =
            |code, cell| [0, 1, 2, 3].map(|direction| with_code(code, frame.turned_cell(direction, cell)));
        Self {
            tiles: (0..frame.cells()).map(|cell| std::array::from_fn(|code| turned(code, cell))).collect(),
        }
    }

    pub fn turn(&self, mut board: Board) -> Turned {
        let mut turned = [0; 4];
        for cell in 0..self.tiles.len() {
            turned = self.add(turned, code_at(board, 0), cell);
            board >>= 4;
        }
        turned
    }

    /// Puts a tile into an empty cell of a board that is already turned.
    #[inline]
    pub fn add(&self, turned: Turned, code: usize, cell: usize) -> Turned {
        std::array::from_fn(|direction| turned[direction] | self.tiles[cell][code][direction])
    }
}

pub struct Slider {
    /// The code of the coarse game's X.
    x: Option<usize>,
    /// What `slide_line` gives for each line of up to four cells.
    short_lines: Vec<(u16, u16)>,
}

impl Slider {
    pub fn new(x: Option<usize>) -> Self {
        let slid = (0..1 << 16).map(|line| slide_line(line, x));
        Self { x, short_lines: slid.map(|(line, mergeable)| (line as u16, mergeable as u16)).collect() }
    }

    /// Every board that sliding can give, when at most `spares` pairs of X's may merge. In the exact
    /// game that is one board. One of them may equal `state`, and is then no move.
    #[inline]
    pub fn slides(&self, frame: Frame, state: Board, spares: u32) -> impl Iterator<Item = Board> {
        let (unmerged, mergeable) = self.slide(frame, state);
        let mergeable = if spares == 0 { 0 } else { mergeable };
        let subsets =
            std::iter::successors(Some(mergeable), move |set| Some(set.checked_sub(1)? & mergeable));
        // Two X's merge into one X, which is the same as taking the second away before the slide.
        subsets.filter(move |&merging| merging == 0 || merging.count_ones() <= spares).map(move |merging| {
            if merging == 0 { unmerged } else { self.slide(frame, state & !(15 * merging)).0 }
        })
    }

    #[inline]
    fn slide(&self, frame: Frame, state: Board) -> (Board, Board) {
        // The same call twice: where the frame is a constant, the compiler unrolls the loop.
        match frame {
            Frame::FOUR_BY_FOUR => self.slide_lines(Frame::FOUR_BY_FOUR, state),
            _ => self.slide_lines(frame, state),
        }
    }

    #[inline(always)]
    fn slide_lines(&self, frame: Frame, state: Board) -> (Board, Board) {
        let (mut after, mut mergeable) = (0, 0);
        for index in 0..frame.lines {
            let line = frame.line(state, index);
            let slid = match u16::try_from(line).map(|short| self.short_lines[usize::from(short)]) {
                Ok((line, mergeable)) => (line.into(), mergeable.into()),
                Err(_) => slide_line(line, self.x),
            };
            after |= slid.0 << (4 * frame.length * index);
            mergeable |= slid.1 << (4 * frame.length * index);
        }
        (after, mergeable)
    }
}

/// Slides a line without merging any X's. Also marks, by the lowest bit of its cell before the slide,
/// each X that could have merged into the X before it.
fn slide_line(line: Board, x: Option<usize>) -> (Board, Board) {
    // `waiting` is the last tile that was placed, or 0 once that has found a partner.
    let (mut after, mut mergeable, mut placed, mut waiting) = (0, 0, 0, 0);
    for cell in (0..).take_while(|cell| line >> (4 * cell) != 0) {
        let code = code_at(line, cell);
        if code == 0 {
            continue;
        }
        let meets_equal = code == waiting;
        if meets_equal && Some(code) != x {
            after += with_code(1, placed - 1);
        } else {
            after |= with_code(code, placed);
            mergeable |= with_code(usize::from(meets_equal), cell);
            placed += 1;
        }
        waiting = if meets_equal { 0 } else { code };
    }
    (after, mergeable)
}
