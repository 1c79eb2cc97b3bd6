//! Single boards, once a pass has ended: its start, and the boards of a certificate.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use rules::coarse::Image;
use rules::{Grid, Move, Player};
use runtime::control::{Control, Work};
use runtime::error::Result;

use super::Sweep;
use crate::game::Finding;
use crate::layout::Bits;

impl Sweep {
    /// For an exact pass that has ended and kept its layers, and an afterstate that has not won.
    pub fn is_safe(&self, afterstate: &Grid) -> Result<bool> {
        let (game, sum) = (self.game(), afterstate.sum());
        // The pass ended early at a layer with no safe board, to which the adversary can steer.
        let is_below_the_end = sum < game.ceiling && self.records.last().is_some_and(|last| sum < last.sum);
        if is_below_the_end || self.has_left_the_corner(afterstate) {
            return Ok(false);
        }
        let is_wall = |&wall: &Move| game.rules.shape.lines(wall).1 > 1 && afterstate.is_packed(wall);
        // It may lie against several walls, and be pruned away for those that it has not been moved to.
        let is_held = |&wall: &Move| !game.pass.is_pruned() || self.holds(afterstate, wall);
        let wall = Move::ALL.into_iter().filter(is_wall).find(is_held);
        self.look_up(afterstate, sum, wall.expect("a move has given the afterstate"))
    }

    /// False if the afterstate is pruned away. One with a tile far past the horizon counts as held.
    pub(crate) fn holds(&self, afterstate: &Grid, wall: Move) -> bool {
        self.lacks_a_place_for(afterstate)
            || self.team.own.tables.layout.address(self.game(), afterstate, wall).is_some()
    }

    pub(crate) fn has_left_the_corner(&self, afterstate: &Grid) -> bool {
        self.game().pass.corner().is_some_and(|corner| {
            let cells = (0..16).filter(|&cell| afterstate.exponents()[cell] >= corner.least.exponent());
            BTreeSet::from_iter(cells.map(|cell| (cell / 4 / 2, cell % 4 / 2))).len() > 1
        })
    }

    /// The layout has no place for tiles far past the horizon.
    fn lacks_a_place_for(&self, afterstate: &Grid) -> bool {
        afterstate.largest().is_some_and(|tile| self.game().code(tile) > self.game().greatest_code())
    }

    /// The afterstate is held, has neither won nor escaped, and in a coarse game its large tiles are held as the threshold.
    pub(crate) fn look_up(&self, afterstate: &Grid, sum: u64, wall: Move) -> Result<bool> {
        let (own, game) = (&self.team.own, self.game());
        if self.lacks_a_place_for(afterstate) || self.has_left_the_corner(afterstate) {
            return Ok(game.is_safe_past_horizon() && !game.pass.is_restricted());
        }
        let address = own.tables.layout.address(game, afterstate, wall).expect("the afterstate is held");
        let is_safe = |bits: &Bits| bits.row(address.row as usize).is_safe(address.column as usize);
        match self.resident.get(&(sum, address.key)) {
            Some(bits) => Ok(is_safe(bits)),
            None => Ok(is_safe(&own.window.get(own.window.content(sum, address.key)?)?)),
        }
    }

    pub(super) fn judge_start(&self, control: &Control) -> Work<Finding> {
        let game = self.game();
        if !game.reaches_start() {
            return Ok(Finding::StoppedShort);
        }
        let judge = |state: Grid| -> Work<bool> {
            control.check_stop()?;
            Ok(self.state_is_safe(&Image::of(&state, game.top))?)
        };
        let flow = game.rules.for_each_start(|state| match judge(state) {
            Ok(true) => ControlFlow::Continue(()),
            other => ControlFlow::Break(other.map(|_| Finding::StartUnsafe)),
        });
        flow.break_value().unwrap_or(Ok(Finding::StartSafe))
    }

    /// Whether the player, to move here, wins or escapes. The moves are those of the plain rules.
    pub(crate) fn state_is_safe(&self, state: &Image) -> Result<bool> {
        let rules = &self.game().rules;
        let has_escaped = |board: &Image| board.mass >= rules.target.value();
        if has_escaped(state) || rules.is_lost_by_filling(&state.grid) {
            return Ok(has_escaped(state));
        }
        let afterstates = Move::ALL
            .into_iter()
            .flat_map(|wall| state.slides(wall).into_iter().map(move |after| (after, wall)));
        let outcomes = afterstates
            .map(|(after, wall)| Ok(has_escaped(&after) || self.look_up(&after.grid, after.sum(), wall)?));
        let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
        Ok(outcomes.contains(&true) && !(rules.player == Player::Any && outcomes.contains(&false)))
    }
}
