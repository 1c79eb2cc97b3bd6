//! The listings and move tables of the halves of one weight. They are built on first use, and cached.

use std::any::Any;
use std::sync::Arc;

use runtime::control::{Control, Step};
use store::Cache;

use super::lines::LineMoves;
use super::moves::{self, Builder, Entries, Moves};
use super::view::{Half, Listing, View};
use crate::game::{Game, Weight};
use crate::layout::Layout;
use crate::layout::transpose::{PANE_COLUMNS, VECTOR_WORDS};

/// What the cache takes for an entry besides the table.
const ENTRY_BYTES: usize = 200;
/// The row of a half that is pruned away.
pub const PRUNED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Listings,
    /// With the code of the spawn, or 0 for halves that have none.
    Moves(u8),
    Places,
}

/// A view by its place in [`Tables::views`], a half, and that half's weight without the spawn.
pub type Key = (usize, Half, Weight);

pub struct Tables {
    pub game: Game,
    pub layout: Layout,
    pub views: Vec<View>,
    lines: Vec<LineMoves>,
    cache: Cache<(Key, Table), Arc<dyn Any + Send + Sync>>,
}

impl Tables {
    pub fn new(game: Game, cache_bytes: u64) -> Self {
        let (layout, mut views) = (Layout::new(&game), Vec::new());
        for &frame in &game.frames {
            let [near, far] = frame.half_lines();
            views.push(View::new(&game, &layout, frame, [near, far]));
            views.extend((near != far).then(|| View::new(&game, &layout, frame, [far, near])));
        }
        let lines = game.frames.iter().map(|frame| LineMoves::new(&game, frame.length)).collect();
        Self { game, layout, views, lines, cache: Cache::new(cache_bytes) }
    }

    pub fn clear(&self) {
        self.cache.retain(|_| false);
    }

    /// One listing for a near or far half. For a wall or open half, that of every combination.
    pub fn listings(&self, key @ (view, half, weight): Key) -> Arc<Vec<Listing>> {
        let view = &self.views[view];
        let Ok(listings) = self.cached(key, Table::Listings, || {
            let halves: Vec<_> = match half {
                Half::Wall(_) => (0..view.combinations()).map(Half::Wall).collect(),
                Half::Open(_) => (0..view.combinations()).map(Half::Open).collect(),
                Half::Near | Half::Far => vec![half],
            };
            let listings = Vec::from_iter(halves.into_iter().map(|half| view.list(half, weight)));
            let bytes = listings.iter().map(Listing::bytes).sum();
            Ok::<_, std::convert::Infallible>((listings, bytes))
        });
        listings
    }

    pub fn moves<E: Entries>(
        &self,
        key: Key,
        listing: &Listing,
        spawn: u8,
        control: &Control,
    ) -> Step<Arc<Moves<E>>> {
        let (view, half, weight) = (&self.views[key.0], key.1, key.2);
        let spawn = if view.pairs(half).flatten().any(|set| set.has_spawn) { spawn } else { 0 };
        self.cached(key, Table::Moves(spawn), || {
            let (lines, length) = view.size_of(half);
            let line_moves =
                self.lines.iter().find(|moves| moves.length == length).expect("a half belongs to a frame");
            let weight = if spawn > 0 { weight + self.game.weight_of(spawn) } else { weight };
            let builder = Builder::new(&self.game, self.layout.halves(lines, length), line_moves, weight);
            let moves = builder.build(view, half, listing, spawn, control)?;
            let bytes = moves::bytes(&moves);
            Ok((moves, bytes))
        })
    }

    /// For each lane of the near half, the row of the afterstates that it was spawned into, or [`PRUNED`].
    pub fn rows(&self, key: Key, listing: &Listing) -> Arc<Vec<u32>> {
        self.places(key, listing, (listing.size, PRUNED), |lane, _, row| (lane as usize, row))
    }

    /// The far half's words in the order in which panes must hold them, to come out of a transposition
    /// as rows: first the columns of the full halves, then from the word `gapped_start` on those of the others.
    pub fn column_order(
        &self,
        key: Key,
        listing: &Listing,
        gapped_start: usize,
        stride: usize,
    ) -> Arc<Vec<u32>> {
        self.places(
            key,
            listing,
            ((64 * stride).next_multiple_of(PANE_COLUMNS), 0),
            |word, is_full, member| {
                let column = member as usize + if is_full { 0 } else { 64 * gapped_start };
                (
                    column / PANE_COLUMNS * PANE_COLUMNS
                        + column % 64 * VECTOR_WORDS
                        + column / 64 % VECTOR_WORDS,
                    word,
                )
            },
        )
    }

    /// `entry` takes a lane or word, whether its half is full, and its member. It gives a place and its value.
    /// The other places hold `unused`.
    fn places(
        &self,
        key: Key,
        listing: &Listing,
        (size, unused): (usize, u32),
        entry: impl Fn(u32, bool, u32) -> (usize, u32),
    ) -> Arc<Vec<u32>> {
        let (view, half) = (&self.views[key.0], key.1);
        let Ok(places) = self.cached(key, Table::Places, || {
            let ((lines, length), mut places) = (view.size_of(half), vec![unused; size]);
            let halves = self.layout.halves(lines, length);
            for &split in &listing.splits {
                view.for_each(half, split, |index, [wall, open]| {
                    let (class, half) = halves.locate(wall.number, open.number);
                    let members = &halves.classes[class as usize];
                    if let Some(member) = members.member(half) {
                        let (place, value) = entry(index, members.class.is_full, member);
                        places[place] = value;
                    }
                });
            }
            Ok::<_, std::convert::Infallible>((places, 4 * size))
        });
        places
    }

    fn cached<T: Send + Sync + 'static, E>(
        &self,
        key: Key,
        table: Table,
        build: impl FnOnce() -> Result<(T, usize), E>,
    ) -> Result<Arc<T>, E> {
        let load = || build().map(|(built, bytes)| (Arc::new(built) as _, (bytes + ENTRY_BYTES) as u64));
        let (cached, _) = self.cache.get_or_load((key, table), load)?;
        Ok(cached.downcast().expect("a key has one type of table"))
    }
}
