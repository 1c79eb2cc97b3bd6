//! Keys and moves on a line, with dead tiles forgotten.
//!
//! After a move the tiles of a line touch, and a new one appears beyond their end. So a tile keeps its
//! neighbours, and they can only grow. A tile is *dead* when both are larger or dead: it never merges again,
//! and all that matters is that it takes a cell. Writing all dead tiles alike changes no value, and leaves
//! 1x16 with millions of afterstates in place of trillions.
//!
//! ```text
//!   | phase | ... | 0 | tile at the open end | ... | tile at the wall |      a dead tile is all ones
//! ```
//!
//! All ones is also the largest code, so "larger or dead" is one comparison, made for all cells at once.

use rules::board::Word;
use rules::{Grid, Loss, Move, Player, Spawn, Tile};

use super::lists::{Jump, LANES, Spawns};
use super::upright::{large_code, tag_of, tagged};
use crate::problem::Problem;
use crate::snapshot::{Forgotten, LayerId};

pub struct Line<W> {
    cells: usize,
    /// The first of the line's two walls.
    wall: Move,
    target: u8,
    loses_when_full: bool,
    /// The sum of a spawn sequence, or else 1.
    period: u64,
    /// By phase: the first key that moves towards the wall, and the first that moves away from it.
    phases: Vec<[Option<Press>; 2]>,
    has_keys: bool,
    tag_bits: usize,
    /// The lowest and the highest bit of every cell.
    lows: W,
    highs: W,
}

#[derive(Clone, Copy)]
struct Press {
    /// How many keys that do nothing come before it.
    skipped: usize,
    next_phase: usize,
}

impl<W: Word> Line<W> {
    pub fn new(problem: &Problem) -> Self {
        let (rules, cells) = (&problem.rules, problem.rules.shape.cells());
        let walls = if rules.shape.rows() == 1 { [Move::Left, Move::Right] } else { [Move::Up, Move::Down] };
        let phases = match &rules.player {
            Player::Keys(keys) => Vec::from_iter((0..keys.len()).map(|phase| {
                let key = |skipped: usize| keys[(phase + skipped) % keys.len()];
                let press = |towards| {
                    let skipped = (0..keys.len()).find(|&skipped| key(skipped) == towards)?;
                    Some(Press { skipped, next_phase: (phase + skipped + 1) % keys.len() })
                };
                // The key before this phase made the afterstate, and so names its wall.
                if key(keys.len() - 1) == walls[0] {
                    walls.map(press)
                } else {
                    [walls[1], walls[0]].map(press)
                }
            })),
            _ => vec![[Some(Press { skipped: 0, next_phase: 0 }); 2]],
        };
        let lows = (0..cells).fold(W::default(), |lows, cell| lows.with(cell, 1));
        Self {
            cells,
            wall: walls[0],
            target: rules.target.exponent(),
            loses_when_full: rules.loss == Loss::BoardFull,
            period: match &rules.spawn {
                Spawn::Sequence(tiles) => tiles.iter().map(|tile| tile.value()).sum(),
                Spawn::Weighted { .. } => 1,
            },
            phases,
            has_keys: rules.player != Player::Best,
            tag_bits: problem.tag_bits(),
            lows,
            highs: lows << (W::CELL_BITS - 1),
        }
    }

    /// The layer and the key of an afterstate, by the plain rules.
    pub fn locate(&self, afterstate: &Grid, phase: usize) -> (LayerId, W) {
        let mut tiles = Vec::from_iter(afterstate.line(self.wall, 0));
        if !afterstate.is_packed(self.wall) {
            tiles.reverse();
        }
        let mut is_dead = vec![false; tiles.len()];
        while let Some(at) = (1..tiles.len() - 1).find(|&at| {
            !is_dead[at]
                && [at - 1, at + 1].iter().all(|&beside| is_dead[beside] || tiles[beside] > tiles[at])
        }) {
            is_dead[at] = true;
        }
        let (mut layer, mut key) = (LayerId::default(), tagged::<W>(phase, self.tag_bits));
        for (at, (tile, is_dead)) in tiles.into_iter().zip(is_dead).enumerate() {
            key = key.with(at, if is_dead { large_code::<W>() } else { tile.exponent() });
            layer.sum += tile.value();
            if is_dead {
                layer = self.forgetting(layer, 1, tile.value());
            }
        }
        (layer, key)
    }

    /// An afterstate has two spots: the cell next to its tiles, and all its other empty cells as one.
    /// A tile in any of those joins the same end, and differs only in that it can slide towards the wall.
    pub fn find_spots(&self, batch: &[W], Spawns { owners, widths, keys, .. }: &mut Spawns<W>) {
        owners.clear();
        widths.clear();
        keys.clear();
        keys.extend(batch);
        for (owner, &key) in batch.iter().enumerate() {
            let others = self.cells - 1 - self.length(self.tiles(key));
            owners.push(owner as u32);
            widths.push(1.0);
            if others > 0 {
                owners.push(owner as u32);
                widths.push(others as f64);
            }
        }
    }

    /// The first move of a group is towards the afterstate's wall, and the second away from it.
    /// A move that both spots have is listed for the first, and the second shares it.
    #[inline(always)]
    pub fn spawn(&self, layer: LayerId, tile: Tile, Spawns { owners, keys, moves, .. }: &mut Spawns<W>) {
        let (mut jumps, mut next_spot) = (std::mem::take(&mut moves.jumps), 0);
        jumps.clear();
        let groups = moves.reset(owners.len());
        for &key in keys.iter() {
            let (tiles, presses) = (self.tiles(key), self.phases[tag_of(key, self.tag_bits)]);
            let length = self.length(tiles) + 1;
            let (state, is_full, near) =
                (tiles.with(length - 1, tile.exponent()), length == self.cells, next_spot);
            next_spot += 2 - usize::from(is_full);
            let has_pair = self.pairs(state) != W::default();
            if is_full && (self.loses_when_full || !has_pair) {
                continue;
            }
            // Both moves are legal, but for one: a tile in the near spot that merges with nothing cannot slide
            // towards the wall. A list of keys makes only the first legal move.
            let is_towards_first =
                presses[1].is_none_or(|away| presses[0].is_some_and(|own| own.skipped < away.skipped));
            let is_made =
                [!self.has_keys || is_towards_first, !(self.has_keys && is_towards_first && has_pair)];
            let shares = !is_full && (!self.has_keys || has_pair || !is_towards_first);
            groups[(next_spot - 1) / LANES].shares |= u64::from(shares) << ((next_spot - 1) % LANES);
            for (number, state, spot) in
                [(0, state, near + usize::from(!has_pair)), (1, reversed(state, length), near)]
            {
                let Some(press) = presses[number].filter(|_| is_made[number]) else { continue };
                let (merged, gain, wins) = self.merge(state);
                let (after, dead_tiles, dead_sum) = self.forget(merged);
                let key = after | tagged(press.next_phase, self.tag_bits);
                let (group, lane) = (&mut groups[spot / LANES], spot % LANES);
                if wins {
                    group.wins |= 1 << lane;
                } else if dead_tiles > 0 {
                    let layer = self.forgetting(layer.after(tile), dead_tiles, dead_sum);
                    jumps.push(Jump { spot: spot as u32, layer, key, gain });
                } else {
                    (group.keys[number][lane], group.gains[0][lane]) = (key, gain);
                    group.open[number] |= 1 << lane;
                }
            }
        }
        moves.jumps = jumps;
    }

    /// The layer of a board of this one, once more of its tiles are forgotten.
    #[inline(always)]
    fn forgetting(&self, LayerId { forgotten, sum }: LayerId, tiles: u8, their_sum: u64) -> LayerId {
        let remainder = if self.period == 1 { 0 } else { (forgotten.remainder + their_sum) % self.period };
        LayerId { forgotten: Forgotten { tiles: forgotten.tiles + tiles, remainder }, sum: sum - their_sum }
    }

    #[inline(always)]
    fn tiles(&self, key: W) -> W {
        key << self.tag_bits >> self.tag_bits
    }

    #[inline(always)]
    fn length(&self, tiles: W) -> usize {
        tiles.bits().div_ceil(W::CELL_BITS)
    }

    /// The high bit of each cell that is not 0.
    #[inline(always)]
    fn nonzero(&self, cells: W) -> W {
        let rest = self.highs - self.lows;
        ((cells & rest).wrapping_add(rest) | cells) & self.highs
    }

    /// The high bit of each cell in which the first is at least the second.
    #[inline(always)]
    fn at_least(&self, first: W, second: W) -> W {
        // With the high bits set aside, no cell borrows from the next. They decide wherever they differ.
        let (by_rest, differs) = ((first | self.highs) - (second & (self.highs - self.lows)), first ^ second);
        (by_rest ^ (differs & (first ^ by_rest))) & self.highs
    }

    /// The high bit of each live tile that equals the next one.
    #[inline(always)]
    fn pairs(&self, tiles: W) -> W {
        let is_live = self.nonzero(tiles) & self.nonzero(tiles ^ W::low_ones(128));
        is_live & (is_live ^ self.nonzero(tiles ^ tiles >> W::CELL_BITS))
    }

    /// The tiles after a move towards cell 0, its score, and whether it makes the target.
    #[inline(always)]
    fn merge(&self, mut tiles: W) -> (W, f64, bool) {
        let (mut pairs, mut gain, mut wins) = (self.pairs(tiles), 0u64, false);
        while pairs != W::default() {
            let cell = pairs.lowest_bit() / W::CELL_BITS;
            let beyond = W::low_ones(128) << ((cell + 1) * W::CELL_BITS);
            gain += 2 << tiles.get(cell);
            wins |= tiles.get(cell) + 1 == self.target;
            let near = (tiles ^ tiles & beyond).wrapping_add(W::default().with(cell, 1));
            (tiles, pairs) = (near | tiles >> W::CELL_BITS & beyond, pairs >> W::CELL_BITS & beyond);
        }
        (tiles, gain as f64, wins)
    }

    /// The tiles with the dead ones overwritten, and the number and the sum of those that were not before.
    #[inline(always)]
    fn forget(&self, mut tiles: W) -> (W, u8, u64) {
        let (mut count, mut sum) = (0, 0);
        loop {
            let lives =
                self.at_least(tiles, tiles << W::CELL_BITS) | self.at_least(tiles, tiles >> W::CELL_BITS);
            if lives == self.highs {
                return (tiles, count, sum);
            }
            let cell = (lives ^ self.highs).lowest_bit() / W::CELL_BITS;
            (count, sum) = (count + 1, sum + (1 << tiles.get(cell)));
            tiles = tiles.with(cell, large_code::<W>());
        }
    }
}

/// The first `length` cells in the opposite order.
#[inline(always)]
fn reversed<W: Word>(tiles: W, length: usize) -> W {
    if W::CELL_BITS != 4 {
        return (0..length)
            .fold(W::default(), |reversed, cell| reversed.with(length - 1 - cell, tiles.get(cell)));
    }
    const LOW_NIBBLES: u64 = u64::MAX / 17;
    let bytes = (tiles.into() as u64).swap_bytes();
    W::narrow((((bytes & LOW_NIBBLES) << 4 | bytes >> 4 & LOW_NIBBLES) >> (64 - 4 * length)).into())
}
