//! Decides single boards by the plain rules, from the finished layers above them.

use super::Tables;
use super::layer::Window;
use rules::coarse::Image;
use rules::{Grid, Move, Player};

pub struct Plain<'a> {
    pub tables: &'a Tables,
    pub window: &'a Window,
}

impl Plain<'_> {
    /// Whether the player, to move in this real state, wins or escapes.
    pub fn start_is_safe(&self, state: &Grid) -> bool {
        let game = &self.tables.game;
        self.state_is_safe(&Image::of(state, game.threshold))
    }

    /// `afterstate` is a board of the layer `sum`, with its large tiles held as the threshold.
    pub fn survives_every_spawn(&self, afterstate: &Grid, sum: u64) -> bool {
        let game = &self.tables.game;
        let image = Image::of(afterstate, game.threshold);
        let mass = sum - (image.sum() - image.mass);
        game.rules
            .spawns(afterstate, sum)
            .all(|grid| game.rules.is_won(&grid) || self.state_is_safe(&Image { grid, mass, ..image }))
    }

    fn state_is_safe(&self, state: &Image) -> bool {
        let rules = &self.tables.game.rules;
        if state.mass >= rules.target.value() {
            return true;
        }
        if rules.is_lost_by_filling(&state.grid) {
            return false;
        }
        let mut outcomes = Move::ALL
            .into_iter()
            .flat_map(|towards| {
                state.slides(towards).into_iter().map(move |after| self.look_up(&after, towards))
            })
            .peekable();
        match rules.player {
            Player::Any => outcomes.peek().is_some() && outcomes.all(|safe| safe),
            _ => outcomes.any(|safe| safe),
        }
    }

    pub fn look_up(&self, afterstate: &Image, towards: Move) -> bool {
        let Tables { game, ranks, .. } = self.tables;
        afterstate.mass >= game.rules.target.value()
            || match self.window.next(game, afterstate.sum()).layer {
                Some(layer) => layer.is_safe(ranks.address(game, &afterstate.grid, towards)),
                None => game.is_safe_past_horizon(),
            }
    }
}
