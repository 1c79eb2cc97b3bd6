//! Decides every board of a group: a board is safe when it survives each spawn in turn.
//!
//! For one spawn the moves along the lines come first, then those across them for the boards that
//! are still undecided. Blocks, strips and pieces with nothing left to decide are skipped.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::Tables;
use super::arrows::Placement;
use super::backward::Candidates;
use super::bits::{BitTile, LANES, Lanes, STRIP, is_zero};
use super::half::Group;
use super::layer::{Next, Window};
use super::product::{Product, Quest};
use super::reshape::{Across, Band};
use super::solved::SolvedGroup;
use super::view::{Block, NewTile, View, sizes};
use super::words::{OVERREAD, carve};
use rules::{Loss, Player};
use runtime::control::{Control, Step};

/// A group with the views in which it has spawns to try.
pub struct Job<'a> {
    group: &'a Group,
    views: Vec<View>,
    /// Which blocks to decide, if not all. The others come out lost.
    wanted: Option<&'a [bool]>,
}

impl<'a> Job<'a> {
    pub fn new(tables: &Tables, group: &'a Group, wanted: Option<&'a [bool]>) -> Self {
        Self {
            group,
            wanted,
            views: View::both(&tables.ranks, group)
                .into_iter()
                .filter(|view| !view.gaps().is_empty())
                .collect(),
        }
    }

    /// Words for the bits of a view, and for its cross matrices.
    fn buffer_words(&self) -> (usize, usize) {
        let block_words = self.views.iter().map(|view| sizes(&view.blocks).sum()).max().unwrap_or(0);
        (block_words, sizes(&self.views[0].cross).sum::<usize>() + OVERREAD)
    }

    pub fn scratch_words(&self) -> usize {
        let (block_words, cross_words) = self.buffer_words();
        2 * block_words + cross_words
    }
}

pub struct Kernel<'a> {
    pub tables: &'a Tables,
    pub window: &'a Window,
    pub control: &'a Control,
    pub sum: u64,
    /// Where known, a superset of the layer's safe boards.
    pub candidates: Option<&'a Candidates>,
}

/// The bits of one block. Once it has no ones left, its words are neither read nor kept clean.
struct Survivors<'a> {
    words: &'a mut [u64],
    any: bool,
}

/// One spawn and one question about the moves that follow it.
struct Trial<'a> {
    view: &'a View,
    new: NewTile,
    next: Next<'a>,
    spares: u32,
    quest: Quest,
}

impl Kernel<'_> {
    /// Whether some spawn leaves the group no way to a safe block, so that it needs no work.
    pub fn is_hopeless(&self, group: &Group) -> bool {
        let game = &self.tables.game;
        let fills_to_lose =
            game.rules.loss == Loss::BoardFull && group.tiles() + 1 == game.rules.shape.cells();
        game.spawns_at(self.sum).any(|tile| {
            fills_to_lose || !self.window.next(game, self.sum + tile.value()).may_rescue(group, tile)
        }) || self.candidates.is_some_and(|candidates| !candidates.touch(group))
    }

    pub fn solve(&self, job: &Job, scratch: &mut [u64]) -> Step<SolvedGroup> {
        let (cpu, Job { group, views, wanted }) = (self.tables.cpu, job);
        let (block_words, _) = job.buffer_words();
        let (first, rest) = scratch.split_at_mut(block_words);
        let (second, cross) = rest.split_at_mut(block_words);

        let mut view = &views[0];
        let mut survivors = survivors_in(first, view);
        survivors.par_iter_mut().zip(&view.blocks).enumerate().for_each(|(at, (survivors, block))| {
            survivors.any = match self.candidates {
                _ if wanted.is_some_and(|wanted| !wanted[at]) => false,
                Some(candidates) => candidates.mark(view, block, survivors.words),
                None => {
                    block.matrix.fill(survivors.words);
                    true
                }
            };
        });
        self.try_spawns(group, view, &mut survivors, second, cross)?;
        if let Some(flipped) = views.get(1) {
            let mut turned = survivors_in(second, flipped);
            (&mut turned, &survivors, &view.blocks, &flipped.blocks).into_par_iter().for_each(
                |(to, from, block, turned_block)| {
                    to.any = from.any;
                    if from.any {
                        block.matrix.transpose(cpu, from.words, to.words, turned_block.matrix.stride);
                    }
                },
            );
            self.try_spawns(group, flipped, &mut turned, first, cross)?;
            (survivors, view) = (turned, flipped);
        }
        let blocks = survivors.iter().zip(&view.blocks).filter(|(survivors, _)| survivors.any);
        let blocks: Vec<_> = blocks.map(|(survivors, block)| (block, &*survivors.words)).collect();
        Ok(SolvedGroup::from_bits(cpu, group, &blocks, view.is_flipped))
    }

    fn try_spawns(
        &self,
        group: &Group,
        view: &View,
        survivors: &mut [Survivors],
        spare: &mut [u64],
        cross: &mut [u64],
    ) -> Step<()> {
        let game = &self.tables.game;
        let shape = game.rules.shape;
        let towards = game.frame(view.near.length()).expect("a group belongs to a frame").towards;
        let quests: &[Quest] = match game.rules.player {
            // Only a full board can be without a legal move.
            Player::Any if group.tiles() + 1 == shape.cells() => &[Quest::Unsafe, Quest::Legal],
            Player::Any => &[Quest::Unsafe],
            _ => &[Quest::Safe],
        };
        for (line, position) in view
            .gaps()
            .into_iter()
            .filter(|&(line, position)| game.rules.may_spawn_in(shape.cell(towards, line, position)))
        {
            for tile in game.spawns_at(self.sum) {
                for &quest in quests {
                    if survivors.iter().all(|block| !block.any) {
                        return Ok(());
                    }
                    let trial = Trial {
                        view,
                        new: NewTile { line, position, code: game.code(tile) },
                        next: self.window.next(game, self.sum + tile.value()),
                        spares: group.total.spares,
                        quest,
                    };
                    self.try_spawn(&trial, survivors, spare, cross)?;
                }
            }
        }
        Ok(())
    }

    fn try_spawn(
        &self,
        trial: &Trial,
        survivors: &mut [Survivors],
        spare: &mut [u64],
        cross: &mut [u64],
    ) -> Step<()> {
        let view = trial.view;
        let strip_flags =
            |block: &Block| (0..block.matrix.rows.div_ceil(STRIP)).map(|_| AtomicBool::new(false)).collect();
        // First which strips of the cross matrices are wanted, then which of those have a one.
        let strips: Vec<Vec<AtomicBool>> = view.cross.iter().map(strip_flags).collect();
        let mut pending = carve(spare, sizes(&view.blocks));

        let halves = view.along(trial.new);
        let bands = (&mut *survivors, &mut pending, &view.blocks)
            .into_par_iter()
            .with_max_len(1)
            .map(|(survivors, pending, block)| {
                if !survivors.any {
                    return Ok(Vec::new());
                }
                self.move_along(trial, &halves, block, survivors.words, pending)?;
                Ok(self.undecided_bands(view, block, pending, &strips))
            })
            .collect::<Step<Vec<_>>>()?;

        let halves = view.across(trial.new);
        (carve(cross, sizes(&view.cross)), &view.cross, &strips)
            .into_par_iter()
            .with_max_len(1)
            .try_for_each(|(words, block, strips)| self.move_across(trial, &halves, block, strips, words))?;

        let cross: Vec<&[u64]> = sizes(&view.cross)
            .scan(&*cross, |rest, size| Some(std::mem::replace(rest, &rest[size..])))
            .collect();
        (survivors, pending, &view.blocks, bands).into_par_iter().with_max_len(1).try_for_each(
            |(survivors, pending, block, bands)| {
                if survivors.any {
                    self.control.check_stop()?;
                    let across = Across { view, words: &cross, has_ones: &strips };
                    self.tables.cpu.run(
                        #[inline(always)]
                        || {
                            across.settle(trial.quest, block, &bands, pending, survivors.words);
                            survivors.any = !is_zero(survivors.words);
                        },
                    );
                }
                Ok(())
            },
        )
    }

    fn with_product(
        &self,
        trial: &Trial,
        [rows, columns]: &[Placement; 2],
        block: &Block,
        work: impl FnOnce(&Product),
    ) -> Step<()> {
        self.control.check_stop()?;
        let Tables { game, ranks, moves, .. } = self.tables;
        let rows = moves.get(game, ranks, self.control, rows, block.row_weight)?;
        let columns = moves.get(game, ranks, self.control, columns, block.column_weight)?;
        work(&Product::new(&rows, &columns, block.matrix.columns, &trial.next, trial.spares, trial.quest));
        Ok(())
    }

    /// Leaves in `pending` the survivors for which no move along the lines meets the quest.
    fn move_along(
        &self,
        trial: &Trial,
        halves: &[Placement; 2],
        block: &Block,
        survivors: &mut [u64],
        pending: &mut [u64],
    ) -> Step<()> {
        let stride = block.matrix.stride;
        self.with_product(trial, halves, block, |product| {
            let strips = survivors.chunks_mut(STRIP * stride).zip(pending.chunks_mut(STRIP * stride));
            for (strip, (survivors, pending)) in strips.enumerate() {
                pending.copy_from_slice(survivors);
                if product.is_empty() || is_zero(survivors) {
                    continue;
                }
                product.strip(
                    self.tables.cpu,
                    strip,
                    #[inline(always)]
                    |found| {
                        if let Some(found) = found {
                            merge_strip(
                                pending,
                                stride,
                                found,
                                #[inline(always)]
                                |pending, found| pending & !found,
                            );
                        }
                    },
                );
                if trial.quest == Quest::Unsafe {
                    survivors.copy_from_slice(pending);
                }
            }
        })
    }

    fn undecided_bands<'v>(
        &self,
        view: &View,
        block: &'v Block,
        pending: &[u64],
        wanted: &[Vec<AtomicBool>],
    ) -> Vec<Band<'v>> {
        let (mut bands, mut seen) = (Vec::new(), Vec::new());
        for near in &block.rows.splits {
            let band = self.tables.cpu.run(
                #[inline(always)]
                || Band::new(view, block, near, pending, &mut seen),
            );
            for piece in &band.pieces {
                // Reading first keeps the threads from fighting over the flags' cache lines.
                let strips = &wanted[piece.cross as usize][band.strips(block, piece)];
                strips.iter().filter(|flag| !flag.load(Relaxed)).for_each(|flag| flag.store(true, Relaxed));
            }
            if !band.pieces.is_empty() {
                bands.push(band);
            }
        }
        bands
    }

    /// Fills the wanted strips of a cross matrix, and leaves flagged those that have a one.
    fn move_across(
        &self,
        trial: &Trial,
        halves: &[Placement; 2],
        block: &Block,
        strips: &[AtomicBool],
        words: &mut [u64],
    ) -> Step<()> {
        let wanted = words.chunks_mut(STRIP * block.matrix.stride).zip(strips).enumerate();
        let mut wanted = wanted.filter(|(_, (_, flag))| flag.load(Relaxed)).peekable();
        if trial.view.lines() == 1 {
            wanted.for_each(|(_, (_, flag))| flag.store(false, Relaxed));
        } else if wanted.peek().is_some() {
            self.with_product(trial, halves, block, |product| {
                for (strip, (words, flag)) in wanted {
                    let has_ones = !product.is_empty()
                        && product.strip(
                            self.tables.cpu,
                            strip,
                            #[inline(always)]
                            |found| {
                                match found {
                                    Some(found) => merge_strip(
                                        words,
                                        block.matrix.stride,
                                        found,
                                        #[inline(always)]
                                        |_, found| found,
                                    ),
                                    None => words.fill(0),
                                }
                                !is_zero(words)
                            },
                        );
                    flag.store(has_ones, Relaxed);
                }
            })?;
        }
        Ok(())
    }
}

fn survivors_in<'a>(buffer: &'a mut [u64], view: &View) -> Vec<Survivors<'a>> {
    carve(buffer, sizes(&view.blocks)).into_iter().map(|words| Survivors { words, any: false }).collect()
}

#[inline(always)]
fn merge_strip(rows: &mut [u64], stride: usize, tiles: &[BitTile], merge: impl Fn(u64, u64) -> u64) {
    for (row, words) in rows.chunks_exact_mut(stride).enumerate() {
        for (vector, tile) in words.as_chunks_mut::<LANES>().0.iter_mut().zip(tiles) {
            let (held, found): (Lanes, Lanes) = (*vector, tile.0[row % STRIP]);
            *vector = std::array::from_fn(
                #[inline(always)]
                |lane| merge(held[lane], found[lane]),
            );
        }
    }
}
