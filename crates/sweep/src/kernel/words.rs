//! The move table of halves that are words: where in a strip's panes each finds the outcomes of its moves.
//!
//! The columns of all routes lie side by side in one row of panes, so that one pass can serve both directions.
//!
//! ```text
//!   | slim routes, which share panes | a wide route | the next | ...
//! ```

use serde::{Deserialize, Serialize};

use super::gather::Places;
use super::moves::{Entries, Moves, ROUTE_BYTES, Route};
use crate::layout::transpose::{PANE_COLUMNS, slot};

/// A route is slim if its columns fit in one word.
const SLIM_COLUMNS: usize = 64;

/// Where the columns of a route go.
#[derive(Serialize, Deserialize)]
pub enum Columns {
    Slim {
        first: usize,
        count: usize,
        /// For halves that stay as they are: the first column of those that change and have the same target.
        twin: Option<usize>,
    },
    Wide {
        first_pane: usize,
        panes: usize,
        /// The same, as a pane.
        twin: Option<usize>,
    },
    /// The further outcomes of a coarse game. They are laid out alone, and each word is listed with its slot.
    Chosen { panes: usize, slots: Places<2> },
}

#[derive(Serialize, Deserialize)]
pub struct WordMoves {
    /// A twin comes before the route that names it.
    pub routes: Moves<Columns>,
    pub slim_panes: usize,
    /// The most that are in use at once.
    pub panes: usize,
}

impl WordMoves {
    /// Also gives, for each of `size` words and each direction, the slot of the outcome in which nothing is chosen.
    pub fn new(mut moves: Moves<Entries>, size: usize) -> (Self, Vec<[u32; 2]>) {
        let count_of = |route: &Route<Entries>| {
            route.entries.iter().map(|&(_, column)| column as usize + 1).max().unwrap_or(0)
        };
        moves.iter_mut().for_each(|routes| routes.sort_by_key(|route| !route.changes));
        // A route that may become a twin has the columns of both.
        let counts = moves.each_ref().map(|routes| {
            let counts = Vec::from_iter(routes.iter().map(count_of));
            Vec::from_iter(routes.iter().zip(&counts).map(|(route, &count)| {
                let alike = routes.iter().zip(&counts).filter(|(other, _)| other.target == route.target);
                alike.map(|(_, &count)| count).max().filter(|_| route.changes).unwrap_or(count)
            }))
        });
        let place_slim = |end: &mut usize, count: usize| {
            let first = if *end % 64 + count > 64 { end.next_multiple_of(64) } else { *end };
            *end = first + count;
            first
        };
        let mut slim_end = 0;
        for (route, &count) in moves.iter().flatten().zip(counts.iter().flatten()) {
            if route.merges == 0 && count <= SLIM_COLUMNS {
                place_slim(&mut slim_end, count);
            }
        }
        let mut table =
            Self { routes: Default::default(), slim_panes: slim_end.div_ceil(PANE_COLUMNS), panes: 1 };
        let mut slots = vec![[0; 2]; size];
        let mut wide_end = table.slim_panes;
        slim_end = 0;
        for (direction, (routes, counts)) in moves.iter().zip(&counts).enumerate() {
            let placed = &mut table.routes[direction];
            for (Route { target, changes, merges, entries }, &count) in routes.iter().zip(counts) {
                let mut note = |first: usize| {
                    for &(word, column) in entries {
                        slots[word as usize][direction] = slot(first + column as usize) as u32;
                    }
                };
                let columns = if *merges > 0 {
                    let slots = entries.iter().map(|&(word, column)| [word, slot(column as usize) as u32]);
                    let panes = count.div_ceil(PANE_COLUMNS);
                    table.panes = table.panes.max(panes);
                    Columns::Chosen { panes, slots: Places::new(slots.collect()) }
                } else if count <= SLIM_COLUMNS {
                    let first = place_slim(&mut slim_end, count);
                    note(first);
                    let twin = placed.iter().find_map(|other| match other.entries {
                        Columns::Slim { first, .. } if other.target == *target => Some(first),
                        _ => None,
                    });
                    Columns::Slim { first, count, twin }
                } else {
                    let twin = placed.iter().find_map(|other| match other.entries {
                        Columns::Wide { first_pane, .. } if other.target == *target => Some(first_pane),
                        _ => None,
                    });
                    let first_pane = wide_end;
                    note(first_pane * PANE_COLUMNS);
                    wide_end += count.div_ceil(PANE_COLUMNS);
                    Columns::Wide { first_pane, panes: wide_end - first_pane, twin }
                };
                placed.push(Route { target: *target, changes: *changes, merges: *merges, entries: columns });
            }
        }
        table.panes = table.panes.max(wide_end);
        (table, slots)
    }

    pub fn bytes(&self) -> usize {
        let bytes = |route: &Route<Columns>| match &route.entries {
            Columns::Chosen { slots, .. } => ROUTE_BYTES + slots.bytes(),
            _ => ROUTE_BYTES,
        };
        self.routes.iter().flatten().map(bytes).sum()
    }
}

/// For the open halves of one combination.
#[derive(Serialize, Deserialize)]
pub struct OpenMoves {
    pub words: WordMoves,
    /// By word.
    pub slots: Places<2>,
}

/// For far halves. Only those that are columns of a matrix are listed.
#[derive(Serialize, Deserialize)]
pub struct FarMoves {
    pub words: WordMoves,
    /// For the full halves and for the others, by column: the two slots, and the word.
    pub columns: [Places<3>; 2],
}
