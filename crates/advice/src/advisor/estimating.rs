//! An advisor with no run, whose values are the estimates of the look-ahead.

use std::time::Duration;

use lookahead::Lookahead;
use rayon::prelude::*;
use rules::setting::Topic;
use rules::{Grid, Setup, Tile};
use runtime::control::Control;
use runtime::error::{Error, Result};

use super::{Advice, Advisor, MoveValue, Source};

/// How hard the look-ahead works on each position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// It visits about this many boards, and always gives the same estimates.
    Boards(u64),
    /// It takes up to this long, on all threads.
    Time(Duration),
}

impl Effort {
    /// Some milliseconds a position on 4x4.
    pub const USUAL: Self = Self::Boards(100_000);
    /// A tenth of that, for the positions of many games.
    pub const LIGHT: Self = Self::Boards(10_000);
}

impl Advisor {
    /// Estimates the moves of any position, with no run. Unless the rules set a target, play goes on to the end.
    pub fn looking_ahead(setup: &Setup, effort: Effort) -> Result<Self> {
        // A count, too, is about the whole game with every move allowed.
        let rules = setup.validate_for(Topic::Count).map_err(Error::usage)?;
        let rules = if setup.target.is_some() { rules } else { rules.with_target(Tile::OUT_OF_REACH) };
        Ok(Self { source: Source::Lookahead(Lookahead::new(&rules), effort), rules })
    }

    pub(super) fn by_looking_ahead(
        &self,
        lookahead: &Lookahead,
        effort: Effort,
        states: &[Grid],
    ) -> Vec<Advice> {
        let advise = |state: &Grid| {
            let estimates = match effort {
                Effort::Boards(work) => lookahead.estimate(state, work),
                Effort::Time(time) => lookahead.estimate_for(state, time, &Control::unlimited()),
            };
            let valued = |(towards, _)| (towards, estimates.outlook(towards).map(MoveValue::Estimate));
            Advice::new(
                self.legal_moves(state).map(valued).collect(),
                estimates.best(),
                lookahead.covers(state),
            )
        };
        match effort {
            Effort::Boards(_) => states.par_iter().with_max_len(16).map(advise).collect(),
            Effort::Time(_) => states.iter().map(advise).collect(),
        }
    }
}
