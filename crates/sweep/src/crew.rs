//! A sweep over several ranks. The first leads: it alone has the run folder, and sends the others
//! each pass with the layers so far. From then on all make the same steps.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Estimate, Game, Pass, Sweep, SweepSnapshot};
use rules::Setup;
use runtime::control::{Control, Pause, Step};
use runtime::error::{Error, Result};
use runtime::exchange::Exchange;

#[derive(Serialize, Deserialize)]
pub struct Order {
    setup: Setup,
    pass: Pass,
    snapshot: SweepSnapshot,
    pub memory: u64,
    pub threads: usize,
    pub time_left: Option<Duration>,
}

impl Order {
    /// The next order, on a rank that follows. `None` when the job is over.
    pub fn receive(team: &dyn Exchange) -> Result<Option<Self>> {
        team.rest();
        let words = team.gather_lists(&[]).swap_remove(0);
        serde_json::from_slice(bytemuck::cast_slice(&words))
            .map_err(|cause| Error::Failed(format!("the ranks do not run the same solve2048: {cause}")))
    }

    pub fn send(team: &dyn Exchange, order: Option<&Self>) {
        let mut text = serde_json::json!(order).to_string().into_bytes();
        text.resize(text.len().next_multiple_of(8), b' ');
        team.rest();
        team.gather_lists(&Vec::from_iter(text.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes))));
    }

    /// Takes part until the pass ends or stops.
    pub fn follow(&self, control: &Control) -> Result<()> {
        let game =
            Game::new(&self.setup.validate().map_err(Error::usage)?, self.pass).map_err(Error::Failed)?;
        let estimate = Estimate::new(&game, control.memory);
        let mut sweep = Sweep::new(game, &estimate, control.memory);
        sweep.synchronise(&self.snapshot, control);
        while let Step::Err(Pause::CheckpointDue) = sweep.advance(control)? {}
        Ok(())
    }
}

impl Sweep {
    /// Calls in the other ranks, if there are any. `snapshot` is what this sweep was restored from.
    pub fn lead(&mut self, snapshot: Option<&SweepSnapshot>, control: &Control) {
        let Some(team) = control.team() else { return };
        let order = Order {
            setup: self.game().rules.setup(),
            pass: self.game().pass,
            snapshot: snapshot.cloned().unwrap_or_default(),
            memory: control.memory,
            threads: rayon::current_num_threads(),
            time_left: control.time_left(),
        };
        Order::send(team, Some(&order));
        self.synchronise(&order.snapshot, control);
    }
}
