//! What a look-ahead says of a position. None of it is proved.

use rules::Move;

/// An estimate of how good the game is after a move: 0 if it is lost, and near 1 for an almost empty board.
///
/// Outlooks average as chances do, which gives their ratio a meaning. A move with 97% of another's outlook is
/// rated the same as that other move together with a 3% risk of losing on the spot.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Outlook(pub(crate) f32);

impl Outlook {
    /// As a number from 0 to 1. It is no probability.
    pub fn estimate(self) -> f64 {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimates {
    /// In the order of `Move::ALL`, with `None` for a move that is not legal.
    pub(crate) outlooks: [Option<Outlook>; 4],
    /// How many spawns it looked ahead, with a move after each. A rare spawn counts twice.
    pub depth: u8,
    /// Set if the game ends within so many moves, whatever is played and whatever appears. The outlooks are then
    /// from a shorter look, and only tell which move holds out longest.
    pub ends_within: Option<u8>,
}

impl Estimates {
    /// `None` for a move that is not legal.
    pub fn outlook(&self, towards: Move) -> Option<Outlook> {
        self.outlooks[towards as usize]
    }

    /// `None` only if no move is legal.
    pub fn best(&self) -> Option<Move> {
        self.best_of(Move::ALL)
    }

    /// The legal one with the highest outlook, or the first of several.
    pub fn best_of(&self, moves: impl IntoIterator<Item = Move>) -> Option<Move> {
        let legal = moves.into_iter().filter(|&towards| self.outlook(towards).is_some());
        legal.reduce(|best, next| if self.outlook(next) > self.outlook(best) { next } else { best })
    }

    /// The risk of losing on the spot that is rated as bad as playing this move and not the best.
    pub fn risk(&self, towards: Move) -> Option<f64> {
        let own = self.outlook(towards)?.estimate();
        let best = self.outlook(self.best()?)?.estimate();
        Some(if own < best { 1.0 - own / best } else { 0.0 })
    }

    pub(crate) fn has_hope(&self) -> bool {
        self.outlooks.iter().flatten().any(|outlook| outlook.0 > 0.0)
    }
}
