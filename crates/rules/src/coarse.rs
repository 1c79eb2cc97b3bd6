//! The coarse game on plain arrays, as `docs/four-by-four.md` defines it.
//!
//! The audit and the tests use this; the sweep's kernel shares no code with it.

use super::{Grid, Move, Tile};

/// A board in which every tile of `threshold` or more is the same large tile, held as `threshold`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub grid: Grid,
    pub threshold: Tile,
    /// What the large tiles add up to.
    pub mass: u64,
}

impl Image {
    pub fn of(real: &Grid, threshold: Tile) -> Self {
        Self {
            grid: Grid::from_fn(real.shape(), |cell| real.get(cell).map(|tile| tile.min(threshold))),
            threshold,
            mass: real.tiles().filter(|&tile| tile >= threshold).map(Tile::value).sum(),
        }
    }

    pub fn sum(&self) -> u64 {
        self.mass + self.grid.tiles().filter(|&tile| tile < self.threshold).map(Tile::value).sum::<u64>()
    }

    pub fn large_tiles(&self) -> u32 {
        self.grid.tiles().filter(|&tile| tile == self.threshold).count() as u32
    }

    /// Every afterstate that the player can choose in this direction.
    pub fn slides(&self, towards: Move) -> Vec<Self> {
        let shape = self.grid.shape();
        let spares = self.large_tiles() - self.mass.count_ones();
        let mut partial = vec![(Self { grid: Grid::empty(shape), ..*self }, spares)];
        for line in 0..shape.lines(towards).0 {
            let tiles: Vec<Tile> = self.grid.line(towards, line).collect();
            let cells: Vec<usize> = (0..tiles.len()).map(|at| shape.cell(towards, line, at)).collect();
            for (image, spares) in std::mem::take(&mut partial) {
                image.place(&tiles, &cells, spares, &mut partial);
            }
        }
        partial.into_iter().map(|(image, _)| image).filter(|image| image.grid != self.grid).collect()
    }

    /// Lays `tiles` into `cells` in every allowed way, noting the spares that each leaves.
    fn place(self, tiles: &[Tile], cells: &[usize], spares: u32, done: &mut Vec<(Self, u32)>) {
        let mut put = |tile, gained, rest, spares| {
            let grid = self.grid.with(cells[0], Some(tile));
            Self { grid, mass: self.mass + gained, ..self }.place(rest, &cells[1..], spares, done);
        };
        match tiles {
            [] => done.push((self, spares)),
            [a, b, rest @ ..] if a == b && *a == self.threshold => {
                put(*a, 0, &tiles[1..], spares);
                if spares > 0 {
                    put(*a, 0, rest, spares - 1);
                }
            }
            [a, b, rest @ ..] if a == b => {
                let merged = a.doubled();
                put(merged, if merged == self.threshold { merged.value() } else { 0 }, rest, spares);
            }
            [a, rest @ ..] => put(*a, 0, rest, spares),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Shape, notation::parse, text};

    const THRESHOLD: Tile = Tile::from_exponent(3);

    fn leftwards(position: &str) -> String {
        let image = Image::of(&parse(position, None).unwrap(), THRESHOLD);
        text::join(image.slides(Move::Left).iter().map(|after| after.grid), " | ")
    }

    #[test]
    fn large_tiles_merge_by_choice_and_only_with_a_spare() {
        assert_eq!(leftwards(". 8 8"), "8 8 . | 8 . .");
        assert_eq!(leftwards(". 8 16"), "8 8 .");
        assert_eq!(leftwards("8 16 ."), "");
        // The new large tile brings a spare, but only for the next move.
        assert_eq!(leftwards("8 32 4 4"), "8 8 8 .");
    }

    #[test]
    fn every_real_move_is_a_coarse_move() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let shape = Shape::new(random.usize(1..=4), random.usize(2..=6)).unwrap();
            let exponents: Vec<u8> = (0..shape.cells()).map(|_| random.u8(0..7)).collect();
            let real = Grid::from_fn(shape, |cell| {
                (exponents[cell] > 0).then(|| Tile::from_exponent(exponents[cell]))
            });
            for towards in Move::ALL {
                if let Some(after) = real.slide(towards) {
                    let choices = Image::of(&real, THRESHOLD).slides(towards);
                    assert!(choices.contains(&Image::of(&after, THRESHOLD)), "{real} {towards}");
                }
            }
        }
    }
}
