//! Lets the lines that differ only in their dead tiles share one entry of the table.
//!
//! A tile of a line is *dead* when both its neighbours are larger or dead. It never merges again, so its value
//! no longer matters. Each run of dead tiles is overwritten with small tiles that are dead in the same way.
//! The result is still a real board, with the same fate, so the table holds nothing but facts about boards.

use rules::board::{Key, Replies, Reply, Word};
use rules::{MAX_CELLS, Player, Rules, Spawn};

#[derive(Clone, Copy)]
pub struct Forgetter {
    /// 0 where nothing is forgotten.
    cells: usize,
    may_mirror: bool,
}

impl Forgetter {
    pub fn new(rules: &Rules) -> Self {
        // Under a spawn sequence the tile sum tells the next spawn, so no tile's value may change.
        let forgets = rules.shape.is_line() && matches!(rules.spawn, Spawn::Weighted { .. });
        let may_mirror = !matches!(rules.player, Player::Keys(_));
        Self { cells: if forgets { rules.shape.cells() } else { 0 }, may_mirror }
    }

    #[inline]
    pub fn replies<W: Word>(self, replies: Replies<W>) -> Replies<W> {
        if self.cells == 0 {
            return replies;
        }
        let mut forgotten = Replies::default();
        forgotten.can_win = replies.can_win;
        for &Reply { cost, key } in replies.as_slice() {
            forgotten.insert(Reply { cost, key: self.key(key) });
        }
        forgotten
    }

    /// `key` is that of an afterstate.
    pub fn key<W: Word>(self, key: Key<W>) -> Key<W> {
        if self.cells == 0 {
            return key;
        }
        let (board, mut tiles) = (key.board, [0; MAX_CELLS]);
        let tiles = &mut tiles[..self.cells];
        tiles.iter_mut().enumerate().for_each(|(cell, tile)| *tile = board.get(cell));
        // The first tile to die is always between two larger ones.
        if !tiles.windows(3).any(|three| three[1] != 0 && three[0].min(three[2]) > three[1]) {
            return key;
        }
        let mut board = overwritten(tiles);
        if self.may_mirror {
            tiles.reverse();
            board = overwritten::<W>(tiles).min(board);
        }
        Key { board, ..key }
    }
}

fn overwritten<W: Word>(tiles: &[u8]) -> W {
    const DEAD: u8 = u8::MAX;
    let mut line = [0; MAX_CELLS];
    line[..tiles.len()].copy_from_slice(tiles);
    // A death can kill the tile before it, so the scan then steps back.
    let mut at = 1;
    while at + 1 < tiles.len() {
        let dies = line[at] != 0 && line[at - 1].min(line[at + 1]) > line[at];
        line[at] = if dies { DEAD } else { line[at] };
        at = if dies { (at - 1).max(1) } else { at + 1 };
    }
    let mut board = W::default();
    while let Some(first) = line.iter().position(|&tile| tile == DEAD) {
        let length = line[first..].iter().take_while(|&&tile| tile == DEAD).count();
        // 2 4 2 4 2, in exponents. A run of even length ends in a 4, which needs a larger neighbour. Between
        // two 4s, such a run had an 8 or more in it, and so may have one again.
        let (before, after) = (line[first - 1], line[first + length]);
        for (at, tile) in line[first..][..length].iter_mut().enumerate() {
            *tile = match at {
                _ if length % 2 == 1 || after > 2 => 1 + at as u8 % 2,
                _ if before > 2 => 2 - at as u8 % 2,
                0 => 1,
                1 => 3,
                _ => 2 - at as u8 % 2,
            };
        }
    }
    for (cell, &tile) in line[..tiles.len()].iter().enumerate() {
        board = board.with(cell, tile);
    }
    board
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rules::board::Expander;
    use rules::plain_solver::random_grid;
    use rules::{Move, Setup};

    use super::*;

    #[test]
    fn a_board_and_its_stand_in_have_the_same_stand_ins_after_every_spawn_and_move() {
        let (random, mut changed) = (&mut fastrand::Rng::with_seed(6), HashSet::new());
        for player in ["best", "left,right,right"] {
            let setup = Setup { board: Some("1x12".into()), player: Some(player.into()), ..Setup::default() };
            let rules = setup.validate().unwrap();
            let (expander, forgetter) = (Expander::<u64>::new(&rules), Forgetter::new(&rules));
            let options = |key: Key<u64>| {
                let replies =
                    expander.spawns(key.board).map(|state| forgetter.replies(expander.replies(state, 0)));
                std::collections::BTreeSet::from_iter(replies)
            };
            for _ in 0..20_000 {
                let grid = random_grid(random, rules.shape, 5);
                let Some(after) = grid.slide(Move::ALL[random.usize(..2)]) else { continue };
                let key = expander.key(u64::pack(&after), 0);
                let stand_in = forgetter.key(key);
                assert!(forgetter.key(stand_in) == stand_in && options(key) == options(stand_in), "{after}");
                changed.extend((stand_in != key).then_some(stand_in));
            }
        }
        assert!(changed.len() > 1000);
    }
}
