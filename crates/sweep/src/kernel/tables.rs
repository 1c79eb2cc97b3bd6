//! The listings and move tables of the halves of one weight. They are built on first use, and cached. Move tables
//! that the cache has no room for wait on the disk.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use runtime::Vectors;
use runtime::control::{Control, Work};
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::Cache;

use super::builder::Builder;
use super::gather::Places;
use super::lines::LineMoves;
use super::moves::{Entries, LaneEntries, Moves};
use super::shelf::Shelf;
use super::view::{Half, Listing, Listings, View};
use super::words::{FarMoves, OpenMoves, WordMoves};
use crate::game::{Game, Weight};
use crate::layout::Layout;

/// What the cache takes for an entry besides the table.
const ENTRY_BYTES: usize = 200;
/// Tables are many small lists, and those that go leave holes among those that stay. So each counts this part more.
const HOLES_DIVISOR: usize = 3;
/// The row of a half that is pruned away. It is past the end of a canvas, and so counts as lost there.
const PRUNED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Listings,
    /// With the code of the spawn, or 0 for halves that have none.
    Moves(u8),
    Rows,
}

/// A view by its place in [`Tables::views`], a half, and that half's weight without the spawn.
pub type Key = (usize, Half, Weight);

/// A table for each listing of a [`Listings`]. It is missing if the listing is empty, if its halves have a spawn and
/// the tables are for none, or the reverse.
pub type Each<T> = Arc<Vec<Option<T>>>;

pub struct Tables {
    pub game: Game,
    pub layout: Layout,
    pub views: Vec<View>,
    lines: Vec<LineMoves>,
    vectors: Vectors,
    cache: Cache<(Key, Kind), Arc<dyn Any + Send + Sync>>,
    /// By key and spawn.
    shelf: Shelf<(Key, u8)>,
}

impl Tables {
    pub fn new(game: Game, vectors: Vectors, folder: &Path, cache_bytes: u64) -> Self {
        let (layout, mut views) = (Layout::new(&game), Vec::new());
        for &frame in &game.frames {
            let [near, far] = frame.half_lines();
            views.push(View::new(&game, &layout, frame, [near, far]));
            views.extend((near != far).then(|| View::new(&game, &layout, frame, [far, near])));
        }
        let lines = game.frames.iter().map(|frame| LineMoves::new(&game, frame.length)).collect();
        Self {
            game,
            layout,
            views,
            lines,
            vectors,
            cache: Cache::for_rounds(cache_bytes),
            shelf: Shelf::new(folder),
        }
    }

    pub fn keep_to(&self, cache_bytes: u64) {
        self.cache.set_quota(cache_bytes);
    }

    /// Until the next [`Self::keep_to`], the cache has so many bytes less.
    pub fn give_up(&self, bytes: u64) {
        self.keep_to(self.cache.quota().saturating_sub(bytes));
    }

    pub fn clear(&self) {
        self.cache.retain(|_| false);
        self.shelf.clear();
    }

    pub fn listings(&self, key @ (view, half, weight): Key) -> Arc<Listings> {
        let Ok(listings) = self.cached(key, Kind::Listings, || {
            let listings = self.views[view].listings(&self.game, half, weight);
            let bytes = listings.bytes();
            Ok::<_, std::convert::Infallible>((listings, bytes))
        });
        listings
    }

    /// For near or wall halves. `spawn` is a code, or 0 for the halves that have no spawn.
    pub fn lane_moves(
        &self,
        key: Key,
        listings: &Listings,
        spawn: u8,
        control: &Control,
    ) -> Work<Each<Moves<LaneEntries>>> {
        self.moves(key, listings, spawn, control, |moves, listing| {
            let moves = LaneEntries::of(moves, listing.size);
            let bytes = LaneEntries::bytes(&moves);
            (moves, bytes)
        })
    }

    pub fn open_moves(
        &self,
        key: Key,
        listings: &Listings,
        spawn: u8,
        control: &Control,
    ) -> Work<Each<OpenMoves>> {
        self.moves(key, listings, spawn, control, |moves, listing| {
            let (words, slots) = WordMoves::new(moves, listing.size);
            let slots = Places::new(slots);
            let bytes = words.bytes() + slots.bytes();
            (OpenMoves { words, slots }, bytes)
        })
    }

    /// `counts` are those of the full halves that are columns, and of the others.
    pub fn far_moves(
        &self,
        key: Key,
        listings: &Listings,
        counts: [usize; 2],
        control: &Control,
    ) -> Work<Each<FarMoves>> {
        self.moves(key, listings, 0, control, |moves, listing| {
            let (words, slots) = WordMoves::new(moves, listing.size);
            let mut columns = counts.map(|count| vec![[0; 3]; count]);
            self.for_each_member(key, listing, |word, is_full, member| {
                let [first, second] = slots[word as usize];
                columns[usize::from(!is_full)][member as usize] = [first, second, word];
            });
            let columns = columns.map(Places::new);
            let bytes = words.bytes() + columns.iter().map(Places::bytes).sum::<usize>();
            (FarMoves { words, columns }, bytes)
        })
    }

    /// `finish` gives a table and its bytes.
    fn moves<T: Serialize + DeserializeOwned + Send + Sync + 'static>(
        &self,
        key @ (view, half, weight): Key,
        listings: &Listings,
        spawn: u8,
        control: &Control,
        finish: impl Fn(Moves<Entries>, &Listing) -> (T, usize),
    ) -> Work<Each<T>> {
        let view = &self.views[view];
        let build = || {
            let (lines, length) = view.size_of(half);
            let line_moves =
                self.lines.iter().find(|moves| moves.length == length).expect("a half belongs to a frame");
            let weight = if spawn > 0 { weight + self.game.weight_of(spawn) } else { weight };
            let mut builder =
                Builder::new(&self.game, self.layout.halves(lines, length), line_moves, self.vectors, weight);
            let mut tables = Vec::with_capacity(listings.each.len());
            let mut all_bytes = listings.each.len() * size_of::<Option<T>>();
            for (half, listing) in view.all_like(half).into_iter().zip(&listings.each) {
                if listing.size == 0 || view.has_spawn(half) != (spawn > 0) {
                    tables.push(None);
                    continue;
                }
                let (table, bytes) = finish(builder.build(view, half, listing, spawn, control)?, listing);
                tables.push(Some(table));
                all_bytes += bytes;
            }
            Ok((tables, all_bytes))
        };
        self.cached(key, Kind::Moves(spawn), || self.shelf.get((key, spawn), build))
    }

    /// For each lane of the near half, the row of the afterstates that it was spawned into, or `PRUNED`.
    pub fn rows(&self, key: Key, listing: &Listing) -> Arc<Vec<u32>> {
        let Ok(rows) = self.cached(key, Kind::Rows, || {
            let mut rows = vec![PRUNED; listing.size];
            self.for_each_member(key, listing, |lane, _, row| rows[lane as usize] = row);
            Ok::<_, std::convert::Infallible>((rows, 4 * listing.size))
        });
        rows
    }

    /// `visit` takes each lane or word that is not pruned away, whether its half is full, and its member.
    fn for_each_member(
        &self,
        (view, half, _): Key,
        listing: &Listing,
        mut visit: impl FnMut(u32, bool, u32),
    ) {
        let view = &self.views[view];
        let (lines, length) = view.size_of(half);
        let halves = self.layout.halves(lines, length);
        for &split in &listing.splits {
            view.for_each(half, split, |index, [wall, open]| {
                let (class, half) = halves.locate(wall.number, open.number);
                let members = halves.members_of(class as usize);
                if let Some(member) = members.member(half) {
                    visit(index, members.class.is_full, member);
                }
            });
        }
    }

    fn cached<T: Send + Sync + 'static, E>(
        &self,
        key: Key,
        table: Kind,
        build: impl FnOnce() -> Result<(T, usize), E>,
    ) -> Result<Arc<T>, E> {
        let counted = |bytes: usize| (bytes + bytes / HOLES_DIVISOR + ENTRY_BYTES) as u64;
        let load = || build().map(|(built, bytes)| (Arc::new(built) as _, counted(bytes)));
        let (cached, _) = self.cache.get_or_load((key, table), load)?;
        Ok(cached.downcast().expect("a key has one type of table"))
    }
}
