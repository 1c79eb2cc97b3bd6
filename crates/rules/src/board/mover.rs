//! Slides and reflections of packed boards, by look-up tables that the plain rules fill.

use super::Word;
use super::permutation::Permutation;
use crate::{Move, Rules, Shape, Symmetry, Tile};

/// Lines of up to this many bits are slid by table.
const TABLE_BITS: usize = 16;

/// Moves and symmetries for boards of one shape whose tiles are all below a limit.
pub struct Mover<W> {
    /// By `Move`.
    directions: [Direction; 4],
    /// From rows to columns, and back. All four moves share them, so that the tables stay in the cache.
    transpositions: [Permutation<W>; 2],
    /// All but the identity.
    symmetries: Vec<Permutation<W>>,
}

/// A move slides each row, or each row of the transposed board.
struct Direction {
    is_vertical: bool,
    /// Whether the wall is at the last cell of a line.
    is_backward: bool,
    lines: usize,
    length: usize,
    /// Empty for lines that are too long.
    table: Vec<u16>,
}

impl<W: Word> Mover<W> {
    /// With the symmetries that these rules respect.
    pub fn for_rules(rules: &Rules) -> Self {
        Self::new(rules.shape, rules.target, &rules.symmetries())
    }

    /// The first of the symmetries is the identity.
    pub fn new(shape: Shape, limit: Tile, symmetries: &[Symmetry]) -> Self {
        let directions = Move::ALL.map(|towards| {
            let ((lines, length), is_backward) =
                (shape.lines(towards), matches!(towards, Move::Right | Move::Down));
            let table =
                line_table_slow::<W>(length, limit, if is_backward { Move::Right } else { Move::Left });
            Direction {
                is_vertical: matches!(towards, Move::Up | Move::Down),
                is_backward,
                lines,
                length,
                table,
            }
        });
        let transposition = |(rows, columns): (usize, usize)| {
            Permutation::new(&Vec::from_iter(
                (0..shape.cells()).map(|cell| cell % columns * rows + cell / columns),
            ))
        };
        let transpositions = [Move::Left, Move::Up].map(|towards| transposition(shape.lines(towards)));
        let permutation = |symmetry: &Symmetry| {
            Permutation::new(&Vec::from_iter((0..shape.cells()).map(|cell| symmetry.cell(shape, cell))))
        };
        Self { directions, transpositions, symmetries: symmetries[1..].iter().map(permutation).collect() }
    }

    /// The board is unchanged when the move is not legal.
    #[inline]
    pub fn slide(&self, board: W, towards: Move) -> W {
        let direction = &self.directions[towards as usize];
        if direction.length == 1 {
            return board;
        }
        let turn = |board, way: usize| {
            if direction.is_vertical { self.transpositions[way].apply(board) } else { board }
        };
        let (turned, bits) = (turn(board, 0), direction.length * W::CELL_BITS);
        let slid = (0..direction.lines).fold(W::default(), |slid, line| {
            let tiles = turned >> (line * bits);
            let tiles = match direction.table.len() {
                0 if direction.is_backward => {
                    slide_line(tiles, direction.length, |at| direction.length - 1 - at)
                }
                0 => slide_line(tiles, direction.length, |at| at),
                size => direction.table[usize::from(tiles.low_bits()) & (size - 1)].into(),
            };
            slid | tiles << (line * bits)
        });
        turn(slid, 1)
    }

    pub fn image_count(&self) -> usize {
        1 + self.symmetries.len()
    }

    /// The board, then its other turns and reflections, then the board again for each that its shape lacks.
    #[inline]
    pub fn images(&self, board: W) -> [W; 8] {
        let mut images = [board; 8];
        images[1..]
            .iter_mut()
            .zip(&self.symmetries)
            .for_each(|(image, symmetry)| *image = symmetry.apply(board));
        images
    }

    /// The least of the board's turns and reflections.
    #[inline]
    pub fn canonical(&self, board: W) -> W {
        self.symmetries.iter().map(|symmetry| symmetry.apply(board)).fold(board, W::min)
    }
}

/// `cell` gives the cell at each distance from the wall.
fn slide_line<W: Word>(line: W, length: usize, cell: impl Fn(usize) -> usize) -> W {
    let (mut slid, mut placed, mut held) = (W::default(), 0, 0);
    for tile in (0..length).map(|at| line.get(cell(at))).filter(|&tile| tile != 0) {
        if held != 0 {
            slid = slid.with(cell(placed), held + u8::from(held == tile));
            placed += 1;
        }
        held = if held == tile { 0 } else { tile };
    }
    if held == 0 { slid } else { slid.with(cell(placed), held) }
}

fn line_table_slow<W: Word>(length: usize, limit: Tile, towards: Move) -> Vec<u16> {
    let bits = length * W::CELL_BITS;
    let Some(shape) = Shape::new(1, length).ok().filter(|_| bits <= TABLE_BITS) else {
        return Vec::new();
    };
    let slide = |code: u16| {
        let line = W::from(code);
        if (0..length).any(|cell| line.get(cell) >= limit.exponent()) {
            return code;
        }
        line.unpack(shape).slide(towards).map_or(code, |after| W::pack(&after).low_bits())
    };
    (0..=u16::MAX >> (TABLE_BITS - bits)).map(slide).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Grid;
    use crate::plain_solver::random_grid;

    fn agrees_with_the_plain_rules<W: Word + std::fmt::Debug>(most_cells: usize, limit: Tile) {
        let random = &mut fastrand::Rng::with_seed(3);
        let shapes = (1..=most_cells).flat_map(|rows| {
            (1..=most_cells / rows).filter_map(move |columns| Shape::new(rows, columns).ok())
        });
        for shape in shapes {
            let mover = Mover::<W>::new(shape, limit, &Symmetry::of(shape));
            for round in 0..200 {
                // Few kinds of tile make merges common; half the boards have the largest ones.
                let raise = (round % 2) * (limit.exponent() - 4);
                let low = random_grid(random, shape, 3);
                let grid = Grid::from_fn(shape, |cell| {
                    low.get(cell).map(|tile| Tile::from_exponent(tile.exponent() + raise))
                });
                let afterstates =
                    |grid: &Grid| Move::ALL.map(|towards| W::pack(&grid.slide(towards).unwrap_or(*grid)));
                assert_eq!(
                    Move::ALL.map(|towards| mover.slide(W::pack(&grid), towards)),
                    afterstates(&grid),
                    "{grid}"
                );

                let columns = shape.columns();
                let mirrored =
                    Grid::from_fn(shape, |cell| grid.get(cell + columns - 1 - 2 * (cell % columns)));
                let turned = Grid::from_fn(shape, |cell| grid.get(shape.cells() - 1 - cell));
                let canonical = |grid: &Grid| mover.canonical(W::pack(grid));
                assert_eq!([canonical(&mirrored), canonical(&turned)], [canonical(&grid); 2], "{grid}");
                // Only a true symmetry keeps the moves' outcomes the same.
                let outcomes = |board: W| {
                    let mut outcomes = Move::ALL.map(|towards| mover.canonical(mover.slide(board, towards)));
                    outcomes.sort();
                    outcomes
                };
                assert_eq!(outcomes(canonical(&grid)), outcomes(W::pack(&grid)), "{grid}");
            }
        }
    }

    #[test]
    fn nibble_boards_agree_with_the_plain_rules() {
        agrees_with_the_plain_rules::<u64>(16, Tile::from_exponent(15));
    }

    #[test]
    fn wide_boards_agree_with_the_plain_rules() {
        agrees_with_the_plain_rules::<u128>(25, Tile::MAX);
    }
}
