//! Lists the first boards of a game, to see whether it is far smaller than its board and target suggest.
//!
//! A crowded position may have a handful of successors, and a list of keys may reach few boards. No formula
//! tells those from the games that fill the board in every way.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use expectimax::{Problem, Snapshot};
use runtime::control::Control;
use store::Folder;

/// About a second of listing.
const MOST_BOARDS: u64 = 4_000_000;
const LOOK_EVERY: Duration = Duration::from_millis(50);

pub enum Trial {
    /// Play reaches just so many boards, and at most `widest` in a layer.
    Listed {
        boards: u64,
        widest: u64,
    },
    /// The layers have stopped growing.
    Level {
        widest: u64,
    },
    Growing,
}

pub fn of_problem(problem: &Problem, memory: u64) -> Trial {
    let Ok(scratch) = tempfile::tempdir() else { return Trial::Growing };
    let control = Control::new(memory, None, LOOK_EVERY);
    let stop_if_enough = &mut |snapshot: &Snapshot| {
        control.signalled.store(snapshot.is_listed || snapshot.listed_boards() > MOST_BOARDS, Relaxed);
        Ok(())
    };
    let mut snapshot = Snapshot::default();
    // However the listing ends, the layers that it has finished are evidence.
    let _ =
        expectimax::solve(problem, &mut snapshot, &Folder::look_at(scratch.path()), &control, stop_if_enough);

    let widest_of =
        |count: usize| snapshot.layers[..count].iter().map(|layer| layer.boards).max().unwrap_or(0);
    let widest = widest_of(snapshot.layers.len());
    if snapshot.is_listed {
        Trial::Listed { boards: snapshot.listed_boards(), widest }
    } else if snapshot.listed_boards() > MOST_BOARDS && widest < 2 * widest_of(snapshot.layers.len() / 2) {
        Trial::Level { widest }
    } else {
        Trial::Growing
    }
}
