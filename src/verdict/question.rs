//! Everything that decides what a run computes. Threads, memory and time are no part of it.

use serde::{Deserialize, Serialize};

use crate::spelling::Spelling;
use rules::keywords;
use rules::{Player, Rules, Setup, Tile};
use runtime::error::{Error, Result};
use sweep::{Game, Pass};

const USUAL_THRESHOLD: Tile = Tile::from_exponent(6);

keywords! {
    pub enum Method { Auto = "auto", Search = "search", Sweep = "sweep", Coarse = "coarse" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Without a target when the question is for the largest tile.
    pub setup: Setup,
    pub method: Method,
    pub threshold: Option<Tile>,
    pub horizon: Option<u64>,
    pub min_mass: Option<u64>,
}

impl Question {
    /// Refuses what cannot be answered, and gives the rest one spelling.
    pub fn validate(mut self, is_for_largest: bool) -> Result<Self> {
        let refuse = |why: &str| Err(Error::Usage(why.into()));
        let rules = self.setup.validate().map_err(runtime::error::Error::usage)?;
        self.setup = rules.setup();
        if is_for_largest {
            self.setup.target = None;
            if self.horizon.or(self.min_mass).is_some() {
                return refuse("horizon and min-mass belong to one target, so they do not go with largest");
            }
        }
        if self.threshold.is_some() || self.min_mass.is_some() {
            if !matches!(self.method, Method::Auto | Method::Coarse) {
                return refuse("threshold and min-mass belong to the coarse game: use --method coarse");
            }
            self.method = Method::Coarse;
        }
        if self.horizon.is_some() && self.method == Method::Search {
            return refuse("horizon: the search has none. Leave it out, or use --method sweep");
        }
        if let Some(horizon) = self.horizon.filter(|horizon| horizon <= rules.start_sums().start()) {
            let start = *rules.start_sums().start();
            return refuse(&format!("horizon: {horizon} is not above the tile sum at the start, {start}"));
        }
        if self.method == Method::Coarse {
            self.validate_coarse(&rules)?;
        }
        if self.method == Method::Sweep || self.method == Method::Auto && self.horizon.is_some() {
            let rules =
                if is_for_largest { rules.with_target(rules.tile_at_start().doubled()) } else { rules };
            let pass = Pass { threshold: self.auto_threshold(&rules), ..Pass::WHOLE };
            Game::new(&rules, pass)
                .map_err(|why| Error::Usage(format!("the sweep cannot take these rules: {why}")))?;
        }
        Ok(self)
    }

    fn validate_coarse(&mut self, rules: &Rules) -> Result<()> {
        let refuse = |why: String| Error::Usage(format!("the coarse game cannot take these rules: {why}"));
        if rules.player != Player::Best {
            return Err(refuse(format!(
                "it bounds the best player, not `{}`. Ask about best: what stops that player stops them all",
                rules.player
            )));
        }
        let rules = rules.with_target(if self.is_for_largest() { Tile::MAX } else { rules.target });
        let threshold = *self.threshold.get_or_insert(usual_threshold(&rules));
        Game::new(&rules, Pass { threshold: Some(threshold), ..Pass::WHOLE }).map_err(refuse)?;
        self.min_mass = self.min_mass.filter(|&mass| mass > 0);
        match self.min_mass {
            Some(mass) if mass % threshold.value() != 0 || mass >= rules.target.value() => {
                Err(Error::Usage(format!(
                    "min-mass: {mass} is not a multiple of the threshold, {threshold}, below the target, {}",
                    rules.target
                )))
            }
            Some(mass) if self.horizon.is_some_and(|horizon| horizon <= mass) => {
                Err(Error::Usage(format!("horizon: it must be above min-mass, {mass}")))
            }
            _ => Ok(()),
        }
    }

    /// The threshold of the coarse game that `auto` may use. Nearer the target it would save nothing.
    pub fn auto_threshold(&self, rules: &Rules) -> Option<Tile> {
        let is_usable = |&threshold: &Tile| {
            self.method == Method::Auto
                && rules.player == Player::Best
                && 4 * threshold.value() <= rules.target.value()
        };
        Some(usual_threshold(rules)).filter(is_usable)
    }

    pub fn is_for_largest(&self) -> bool {
        self.setup.target.is_none()
    }

    pub fn spelling(&self) -> Spelling {
        let text = |number: Option<u64>| number.map(|number| number.to_string());
        Spelling::new("verdict", &self.setup)
            .with("largest", self.is_for_largest().then(String::new), None)
            .with("method", Some(self.method.to_string()), Some("auto"))
            .with("threshold", text(self.threshold.map(Tile::value)), None)
            .with("horizon", text(self.horizon), None)
            .with("min-mass", text(self.min_mass), None)
    }
}

fn usual_threshold(rules: &Rules) -> Tile {
    USUAL_THRESHOLD.max(rules.spawn.largest().doubled()).min(rules.target)
}
