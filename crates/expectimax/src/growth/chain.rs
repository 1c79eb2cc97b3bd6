//! Keeps the large tiles of a very long game in a *chain*: largest first, from a corner along a wall, back along the
//! next line, and so on.
//!
//! The look-ahead would as soon put the second largest tile on either side of the corner. It has the moves to bring
//! two equal tiles together from there, but a region does not have the boards for them. In a chain, equal tiles meet
//! by themselves.

use std::array::from_fn;

use rules::board::Word;
use rules::{Move, Shape};

/// There is one from each corner along each of its walls.
const CHAINS: usize = 8;
/// Tiles further down than this are small, and are left to the look-ahead.
const LAST_LINK: usize = 8;
/// For each unit of a tile's value and each link that it lies down the chain. It was chosen by the bound for 8192 on
/// 4x4: with a quarter of it large tiles still get stuck, and four times as much overrules the look-ahead's small moves.
const DRAG: f32 = 0.02 / 256.0;

pub struct Chains {
    /// By cell, exponent and chain.
    drags: Vec<[[f32; CHAINS]; 32]>,
}

impl Chains {
    pub fn new(shape: Shape) -> Self {
        let mut drags = vec![[[0.0; CHAINS]; 32]; shape.cells()];
        for chain in 0..CHAINS {
            let (towards, is_from_last_line) = (Move::ALL[chain / 2], chain % 2 == 1);
            let (lines, length) = shape.lines(towards);
            for link in 0..shape.cells() {
                let (turns, along) = (link / length, link % length);
                let line = if is_from_last_line { lines - 1 - turns } else { turns };
                let distance = if turns % 2 == 1 { length - 1 - along } else { along };
                let by_exponent = &mut drags[shape.cell(towards, line, distance)];
                for (exponent, drags) in by_exponent.iter_mut().enumerate().skip(1) {
                    drags[chain] = DRAG * link.min(LAST_LINK) as f32 * (1u64 << exponent) as f32;
                }
            }
        }
        Self { drags }
    }

    /// The share of its outlook that a board keeps, by the chain that fits it best.
    pub fn discount<W: Word>(&self, board: W) -> f32 {
        let mut totals = [0.0; CHAINS];
        for (cell, drags) in self.drags.iter().enumerate() {
            let drags = &drags[usize::from(board.get(cell))];
            totals = from_fn(|chain| totals[chain] + drags[chain]);
        }
        1.0 / (1.0 + totals.into_iter().fold(f32::MAX, |least, own| if own < least { own } else { least }))
    }
}

#[cfg(test)]
mod tests {
    use rules::Setup;

    use super::*;

    fn discounts(position: &str) -> Vec<f32> {
        let setup = Setup { from: Some(position.into()), target: Some(8192), ..Setup::default() };
        let rules = setup.validate().unwrap();
        let (chains, board) = (Chains::new(rules.shape), rules.from.unwrap());
        Vec::from_iter(rules.symmetries().iter().map(|each| chains.discount(u64::pack(&each.image(&board)))))
    }

    #[test]
    fn a_chain_is_discounted_least_however_it_is_turned() {
        let chain = discounts("4096 2048 1024 512 / . . 128 256 / . . . . / . . . .");
        let links = 2048 + 2 * 1024 + 3 * 512 + 4 * 256 + 5 * 128;
        assert_eq!(chain.len(), 8);
        assert!(chain.iter().all(|own| (own * (1.0 + DRAG * links as f32) - 1.0).abs() < 1e-6), "{chain:?}");
        for other in [
            "4096 2048 512 128 / 1024 256 . . / . . . . / . . . .",
            "4096 2048 1024 512 / 256 128 . . / . . . . / . . . .",
        ] {
            assert!(discounts(other).iter().all(|own| *own < chain[0] - 1e-3), "{other}");
        }
    }
}
