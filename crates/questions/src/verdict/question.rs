//! Which combinations of rules and options make a question that can be answered.

use results::Method;
use rules::setting::{Settings, Topic};
use rules::{Player, Rules, Setup, Tile};
use runtime::error::{Error, Result};
use sweep::{CoarsePass, Corner, ExactPass, Game, LargeTiles, Pass, PastHorizon};

use super::options::Options;

const USUAL_THRESHOLD: Tile = Tile::from_exponent(6);
/// An exact sweep for more is out of reach, and would take long even to count by its large tiles.
const LARGEST_DIVIDED_TARGET: Tile = Tile::from_exponent(10);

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
        let Options { threshold, horizon, past_horizon, min_mass, max_mass, large_tile, .. } = *options;
        let is_exact = past_horizon.is_some() || large_tile.is_some() || options.limits_the_player();
        if options.max_rest.is_some() && options.corner.is_none() {
            return refuse("max-rest: it limits the tiles below a corner's, so it needs --corner");
        }
        if options.limits_the_player() && matches!(rules.player, Player::Keys(_)) {
            return refuse("limits on the player's tiles do not go with a list of keys. Leave them out");
        }
        if question.is_for_largest() && setup.target.is_some() {
            return refuse("give target or largest, not both");
        } else if question.is_for_largest() && (is_exact || horizon.or(min_mass).is_some()) {
            return refuse(
                "a horizon and limits on the tiles belong to one target, so they do not go with largest",
            );
        }
        question.options.prune = options.prune.filter(|&prunes| prunes);
        let keeps_every_board = options.prune == Some(false) || options.no_prune == Some(true);
        if keeps_every_board && question.options.prune.is_some() {
            return refuse("give prune or no-prune, not both");
        }
        let is_coarse = threshold.is_some() || question.method() == Method::Coarse;
        let is_exact = is_exact || question.options.prune.is_some() && !is_coarse;
        question.options.method = Some(match question.method() {
            Method::Auto | Method::Sweep if is_exact && threshold.is_none() => Method::Sweep,
            Method::Search if question.options.prune.is_some() => {
                return refuse("prune: it belongs to the sweeps: use --method sweep or coarse");
            }
            _ if is_exact => {
                return refuse(
                    "past-horizon, large-tile and the limits on the player's tiles belong to the exact sweep: use --method sweep, with no threshold",
                );
            }
            Method::Auto if threshold.is_some() || min_mass.is_some() => Method::Coarse,
            Method::Search | Method::Sweep if threshold.is_some() => {
                return refuse("threshold: it belongs to the coarse game: use --method coarse");
            }
            Method::Search if min_mass.is_some() => {
                return refuse("min-mass: the search has none. Use --method sweep or coarse");
            }
            method => method,
        });
        let may_prune = question.method() != Method::Search && !rules.shape.is_line();
        question.options.no_prune = (keeps_every_board && may_prune).then_some(true);
        question.options.min_mass = min_mass.filter(|&mass| mass > 0);
        let (method, start) = (question.method(), *rules.start_sums().start());
        if horizon.is_some() && method == Method::Search {
            return refuse("horizon: the search has none. Leave it out, or use --method sweep");
        } else if let Some(horizon) = horizon.filter(|&horizon| horizon <= start) {
            return refuse(&format!("horizon: {horizon} is not above the tile sum at the start, {start}"));
        }
        if method == Method::Coarse {
            question.validate_coarse()?;
            // It is the default, so naming it does not make another question.
            question.options.prune = None;
        } else if method == Method::Sweep || horizon.is_some() {
            let lowest =
                if question.is_for_largest() { rules.tile_at_start().doubled() } else { rules.target };
            let rules = rules.with_target(lowest);
            let coarse = question
                .auto_threshold(&rules)
                .map(|threshold| Pass::Coarse(question.coarse_pass(threshold)));
            Game::new(&rules, coarse.unwrap_or(Pass::Exact(question.exact_pass(&rules))))
                .map_err(|why| Error::Usage(format!("the sweep cannot take these rules: {why}")))?;
        }
        match (question.options.min_mass, max_mass) {
            (Some(least), _) if horizon.is_some_and(|horizon| horizon <= least) => {
                refuse(&format!("horizon: it must be above min-mass, {least}"))
            }
            (Some(least), Some(most)) if most < least => {
                refuse(&format!("max-mass: {most} is below min-mass, {least}"))
            }
            _ if past_horizon == Some(PastHorizon::Safe) && options.limits_the_player() => refuse(
                "past-horizon: a safe horizon can prove only `not-always`, and limits on the player's tiles only `always`",
            ),
            _ => Ok(question),
        }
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
        Game::new(&rules, Pass::Coarse(self.coarse_pass(threshold))).map_err(refuse)?;
        match self.options.min_mass {
            Some(mass) if mass % threshold.value() != 0 || mass >= rules.target.value() => {
                Err(Error::Usage(format!(
                    "min-mass: {mass} is not a multiple of the threshold, {threshold}, below the target, {}",
                    rules.target
                )))
            }
            _ => Ok(()),
        }
    }

    /// The exact game with the question's limits on the large tiles, and no horizon.
    pub(super) fn exact_pass(&self, rules: &Rules) -> ExactPass {
        let Options { min_mass, max_mass, max_large_tiles, large_tile, corner, .. } = self.options;
        let usual = USUAL_THRESHOLD.max(rules.spawn.largest().doubled()).min(corner.unwrap_or(Tile::MAX));
        // The layers of these games are gigabytes, and large tiles divide them into parts that fit in memory.
        let is_huge = rules.shape.cells() >= 16
            && !rules.shape.is_line()
            && usual < rules.target
            && rules.target <= LARGEST_DIVIDED_TARGET;
        let has_limits = min_mass.is_some() || self.options.limits_the_player();
        let large = large_tile.or((is_huge || has_limits).then_some(usual)).map(|least| LargeTiles {
            least,
            min_mass: min_mass.unwrap_or(0),
            max_mass,
            max_count: max_large_tiles.map(|most| most.try_into().unwrap_or(u32::MAX)),
            max_small_sum: self.options.max_small_sum,
            corner: corner.map(|least| Corner { least, max_rest: self.options.max_rest }),
        });
        ExactPass { large, is_pruned: self.prunes(), ..ExactPass::WHOLE }
    }

    pub(super) fn coarse_pass(&self, threshold: Tile) -> CoarsePass {
        CoarsePass { is_pruned: self.prunes(), ..CoarsePass::whole(threshold) }
    }

    pub(super) fn prunes(&self) -> bool {
        self.options.prune.is_some() || self.options.no_prune.is_none() && !self.rules.shape.is_line()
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
