//! Move tables: where each member of a class of halves goes, as sparse boolean matrices.
//!
//! A move acts on the two halves that lie across its direction separately, so these tables have
//! thousands of entries where a block has millions of boards. They are built on first use.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::bits::{STRIP, slot};
use super::census::Weight;
use super::game::Game;
use super::half::{Class, Half};
use super::lines::{LineMoves, Packed};
use super::rank::{Ranks, codes};
use runtime::control::{Control, Step};

/// A class of a long line can have enough members to outlast a request to stop.
const MEMBERS_BETWEEN_CHECKS: u32 = 1 << 16;

/// The cells, as `line * length + position`, that a quadrant's sequence is laid into.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Cells {
    list: [u8; 15],
    count: u8,
}

impl FromIterator<usize> for Cells {
    fn from_iter<I: IntoIterator<Item = usize>>(cells: I) -> Self {
        cells.into_iter().fold(Self::default(), |mut all, cell| {
            all.list[usize::from(all.count)] = cell as u8;
            all.count += 1;
            all
        })
    }
}

impl Cells {
    fn as_slice(&self) -> &[u8] {
        &self.list[..self.count.into()]
    }

    fn lay(&self, sequence: u64) -> u128 {
        let laid = self.as_slice().iter().zip(codes(sequence, self.count.into()));
        laid.map(|(cell, code)| u128::from(code) << (4 * cell)).sum()
    }
}

/// How the tiles of a half of a *state* lie in the lines that are about to move.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Placement {
    /// Gives the number and length of the lines.
    pub empty: Half,
    pub inner: Cells,
    pub outer: Cells,
    /// The cell and code of the tile that has just appeared.
    pub spawn: Option<(u8, u8)>,
    /// Whether the members index the columns of a product, which are addressed by `slot`.
    pub as_columns: bool,
}

/// The moves in one direction that end in one class.
pub struct Arrow {
    pub target: Class,
    pub target_size: usize,
    /// A move is legal when it changes either half.
    pub changes: bool,
    /// Each one spends a spare.
    pub large_merges: u32,
    /// `(member, member of the target)`, by ascending member.
    pub pairs: Vec<(u32, u32)>,
    /// For rows: where each strip's pairs start, and which of its rows have one.
    strips: Vec<(u32, u64)>,
}

impl Arrow {
    #[inline(always)]
    pub fn strip(&self, strip: usize) -> (std::ops::Range<usize>, u64) {
        let (start, rows) = self.strips[strip];
        (start as usize..self.strips[strip + 1].0 as usize, rows)
    }

    fn finish(&mut self, members: usize, as_columns: bool) {
        self.pairs.shrink_to_fit();
        if as_columns {
            for pair in &mut self.pairs {
                *pair = (slot(pair.0 as usize) as u32, slot(pair.1 as usize) as u32);
            }
            return;
        }
        let mut next = 0;
        for strip in 0..=members.div_ceil(STRIP) {
            let (start, mut rows) = (next as u32, 0);
            while let Some(&(member, _)) =
                self.pairs.get(next).filter(|pair| pair.0 as usize / STRIP == strip)
            {
                rows |= 1 << (member as usize % STRIP);
                next += 1;
            }
            self.strips.push((start, rows));
        }
    }
}

/// Towards position 0, and away from it.
pub type Arrows = [Vec<Arrow>; 2];

pub struct MoveTables {
    lines: FxHashMap<u8, LineMoves>,
    cache: DashMap<(Placement, Weight), Arc<Arrows>, FxBuildHasher>,
    bytes: AtomicU64,
    /// The cache is emptied when it grows past this many bytes.
    quota: u64,
}

impl MoveTables {
    pub fn new(game: &Game, quota: u64) -> Self {
        let lines = game.frames.iter().map(|frame| (frame.length as u8, LineMoves::new(game, frame.length)));
        Self { lines: lines.collect(), cache: DashMap::default(), bytes: AtomicU64::new(0), quota }
    }

    pub fn get(
        &self,
        game: &Game,
        ranks: &Ranks,
        control: &Control,
        placement: &Placement,
        weight: Weight,
    ) -> Step<Arc<Arrows>> {
        if let Some(arrows) = self.cache.get(&(*placement, weight)) {
            return Ok(arrows.clone());
        }
        let lines = &self.lines[&placement.empty.length];
        let build = |backwards| Builder::build(game, ranks, control, lines, placement, weight, backwards);
        let arrows = Arc::new([build(false)?, build(true)?]);
        let size = |arrow: &Arrow| 160 + 8 * arrow.pairs.len() + 16 * arrow.strips.capacity();
        let bytes = 400 + arrows.iter().flatten().map(size).sum::<usize>() as u64;
        if self.bytes.fetch_add(bytes, Relaxed) + bytes > self.quota {
            self.cache.clear();
            self.bytes.store(bytes, Relaxed);
        }
        self.cache.insert((*placement, weight), arrows.clone());
        Ok(arrows)
    }
}

/// The lines of a half that have moved so far.
#[derive(Clone, Copy)]
struct Moved {
    half: Half,
    wall: u64,
    open: u64,
}

struct Builder<'a> {
    game: &'a Game,
    ranks: &'a Ranks,
    lines: &'a LineMoves,
    backwards: bool,
    /// The occupied cells and the weight before the move, the cells mirrored if it is backwards.
    source: Class,
    arrows: Vec<Arrow>,
    /// From a shape and its quadrants' weights to the arrow, the split's offset and its inner count.
    splits: FxHashMap<(u32, Weight, Weight), (usize, u32, u32)>,
}

impl<'a> Builder<'a> {
    fn build(
        game: &'a Game,
        ranks: &'a Ranks,
        control: &Control,
        lines: &'a LineMoves,
        placement: &Placement,
        weight: Weight,
        backwards: bool,
    ) -> Step<Vec<Arrow>> {
        let Placement { empty, inner, outer, spawn, as_columns } = *placement;
        let cells =
            inner.as_slice().iter().chain(outer.as_slice()).copied().chain(spawn.map(|(cell, _)| cell));
        let turned =
            |cell: u8| if backwards { cell + empty.length - 1 - 2 * (cell % empty.length) } else { cell };
        let source = Class {
            half: Half { mask: cells.map(|cell| 1 << turned(cell)).sum(), ..empty },
            weight: weight + Weight::new(spawn.map_or(0, |(_, code)| 1 << (code - 1)), 0),
        };
        let mut builder =
            Self { game, ranks, lines, backwards, source, arrows: Vec::new(), splits: FxHashMap::default() };
        let spawned = spawn.map_or(0, |(cell, code)| u128::from(code) << (4 * cell));
        let (inner_tiles, outer_tiles) = (inner.count.into(), outer.count.into());
        let (mut member, mut laid, mut spare) = (0, Vec::new(), vec![Vec::new(); empty.lines()]);
        for split in &ranks.order(inner_tiles, outer_tiles, weight).splits {
            laid.clear();
            laid.extend(
                ranks.sequences(inner_tiles, split.inner).iter().map(|&sequence| inner.lay(sequence)),
            );
            for &sequence in ranks.sequences(outer_tiles, weight - split.inner) {
                let rest = outer.lay(sequence) | spawned;
                for tiles in &laid {
                    builder.move_lines(
                        member,
                        tiles | rest,
                        Moved { half: empty, wall: 0, open: 0 },
                        &mut spare,
                    );
                    member += 1;
                    if member % MEMBERS_BETWEEN_CHECKS == 0 {
                        control.check_stop()?;
                    }
                }
            }
        }
        builder.arrows.iter_mut().for_each(|arrow| arrow.finish(member as usize, as_columns));
        Ok(builder.arrows)
    }

    /// `tiles` holds the lines still to move, and `spare` a buffer for each.
    fn move_lines(&mut self, member: u32, tiles: u128, moved: Moved, spare: &mut [Vec<Packed>]) {
        let Some((buffer, spare)) = spare.split_first_mut() else {
            return self.record(member, moved);
        };
        let (line, bits) = (moved.half.lines() - 1 - spare.len(), 4 * moved.half.length());
        for packed in self.lines.outcomes(tiles & ((1 << bits) - 1), self.backwards, buffer) {
            if packed.made_large && !self.game.has_large_tiles() {
                return self.record_win(member);
            }
            let moved = Moved {
                half: moved.half.with_line(line, (packed.wall_tiles + packed.open_tiles).into()),
                wall: moved.wall << (4 * packed.wall_tiles) | packed.wall,
                open: moved.open << (4 * packed.open_tiles) | packed.open,
            };
            self.move_lines(member, tiles >> bits, moved, spare);
        }
    }

    fn record(&mut self, member: u32, moved: Moved) {
        let ((wall_weight, wall), (open_weight, open)) =
            (self.ranks.rank(moved.wall), self.ranks.rank(moved.open));
        let key = (moved.half.mask, wall_weight, open_weight);
        let (arrow, offset, inner_count) = self.splits.get(&key).copied().unwrap_or_else(|| {
            let target = Class { half: moved.half, weight: wall_weight + open_weight };
            let order = self.ranks.order_of(target);
            let split = order.split(wall_weight);
            let made = (self.source.weight.small() - target.weight.small())
                >> (self.game.code(self.game.threshold) - 1);
            let large_merges = self.source.weight.large() + made - target.weight.large();
            let entry =
                (self.arrow(target, order.size, large_merges), split.offset as u32, split.inner_count as u32);
            *self.splits.entry(key).or_insert(entry)
        });
        self.arrows[arrow].pairs.push((member, offset + open * inner_count + wall));
    }

    /// All wins go to one class without weight. Its half's tiles then count as mass, which makes an escape.
    fn record_win(&mut self, member: u32) {
        let won = Class { half: Half { mask: 0, ..self.source.half }, weight: Weight::default() };
        let arrow = self.arrow(won, 1, 0);
        self.arrows[arrow].pairs.push((member, 0));
    }

    fn arrow(&mut self, target: Class, target_size: usize, large_merges: u32) -> usize {
        self.arrows.iter().position(|arrow| arrow.target == target).unwrap_or_else(|| {
            let changes = target.half != self.source.half;
            self.arrows.push(Arrow {
                target,
                target_size,
                changes,
                large_merges,
                pairs: Vec::new(),
                strips: Vec::new(),
            });
            self.arrows.len() - 1
        })
    }
}
