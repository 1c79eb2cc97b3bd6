//! Which combinations of rules and options make a question that can be answered.

use rules::setting::{Settings, Topic};
use rules::{Player, Rules, Setup, Tile};
use runtime::error::{Error, Result};
use sweep::{Game, Pass};

use super::options::{Method, Options};

const USUAL_THRESHOLD: Tile = Tile::from_exponent(6);

#[derive(Clone, Debug)]
pub struct VerdictQuestion {
    /// Their target plays no part when the question is for the largest tile.
    pub(super) rules: Rules,
    pub(super) options: Options,
}

impl VerdictQuestion {
    pub(super) fn validate(setup: &Setup, options: &Options) -> Result<Self> {
        let refuse = |why: &str| Err(Error::Usage(why.into()));
        let rules = setup.validate_for(Topic::Verdict).map_err(Error::usage)?;
        let mut question = Self { rules: rules.clone(), options: options.with_defaults() };
        let Options { threshold, horizon, min_mass, .. } = *options;
        if question.is_for_largest() && setup.target.is_some() {
            return refuse("give target or largest, not both");
        } else if question.is_for_largest() && horizon.or(min_mass).is_some() {
            return refuse("horizon and min-mass belong to one target, so they do not go with largest");
        }
        if threshold.is_some() || min_mass.is_some() {
            if !matches!(question.method(), Method::Auto | Method::Coarse) {
                return refuse("threshold and min-mass belong to the coarse game: use --method coarse");
            }
            question.options.method = Some(Method::Coarse);
        }
        let (method, start) = (question.method(), *rules.start_sums().start());
        if horizon.is_some() && method == Method::Search {
            return refuse("horizon: the search has none. Leave it out, or use --method sweep");
        } else if let Some(horizon) = horizon.filter(|&horizon| horizon <= start) {
            return refuse(&format!("horizon: {horizon} is not above the tile sum at the start, {start}"));
        }
        if method == Method::Coarse {
            question.validate_coarse()?;
        } else if method == Method::Sweep || horizon.is_some() {
            let lowest =
                if question.is_for_largest() { rules.tile_at_start().doubled() } else { rules.target };
            let rules = rules.with_target(lowest);
            Game::new(&rules, Pass { threshold: question.auto_threshold(&rules), ..Pass::WHOLE })
                .map_err(|why| Error::Usage(format!("the sweep cannot take these rules: {why}")))?;
        }
        Ok(question)
    }

    fn validate_coarse(&mut self) -> Result<()> {
        let refuse = |why: String| Error::Usage(format!("the coarse game cannot take these rules: {why}"));
        if self.rules.player != Player::Best {
            return Err(refuse(format!(
                "it bounds the best player, not `{}`. Ask about best: what stops that player stops them all",
                self.rules.player
            )));
        }
        let rules = self.rules.with_target(if self.is_for_largest() { Tile::MAX } else { self.rules.target });
        let threshold = *self.options.threshold.get_or_insert(usual_threshold(&rules));
        Game::new(&rules, Pass { threshold: Some(threshold), ..Pass::WHOLE }).map_err(refuse)?;
        self.options.min_mass = self.options.min_mass.filter(|&mass| mass > 0);
        match self.options.min_mass {
            Some(mass) if mass % threshold.value() != 0 || mass >= rules.target.value() => {
                Err(Error::Usage(format!(
                    "min-mass: {mass} is not a multiple of the threshold, {threshold}, below the target, {}",
                    rules.target
                )))
            }
            Some(mass) if self.options.horizon.is_some_and(|horizon| horizon <= mass) => {
                Err(Error::Usage(format!("horizon: it must be above min-mass, {mass}")))
            }
            _ => Ok(()),
        }
    }

    /// The threshold of the coarse game that `auto` may use. Nearer the target it would save nothing.
    pub(super) fn auto_threshold(&self, rules: &Rules) -> Option<Tile> {
        let is_usable = |&threshold: &Tile| {
            self.method() == Method::Auto
                && rules.player == Player::Best
                && 4 * threshold.value() <= rules.target.value()
        };
        Some(usual_threshold(rules)).filter(is_usable)
    }

    pub fn is_for_largest(&self) -> bool {
        self.options.largest == Some(true)
    }

    pub fn method(&self) -> Method {
        self.options.method.unwrap_or(Method::Auto)
    }
}

fn usual_threshold(rules: &Rules) -> Tile {
    USUAL_THRESHOLD.max(rules.spawn.largest().doubled()).min(rules.target)
}
