//! What a result proves of the guaranteed tile, in its own game and in others.
//!
//! A tile that is certain in one game is certain in any easier game, and one that can be prevented can also be
//! prevented in any harder game. Odds count too: a tile is certain exactly if its probability is 1.

use library::games::{Rules, Spawn};
use library::settings::Setup;
use library::{Loss, Player, SpawnCells};

use super::finding::{Finding, Guarantee};

pub struct Evidence<'a> {
    pub source: &'a Finding,
    game: Difficulty<'a>,
    guarantee: Guarantee,
}

/// A game's rules, ready to be compared with those of another.
pub struct Difficulty<'a> {
    rules: &'a Rules,
    /// The rules that make a game neither easier nor harder for sure, and so must be equal.
    other_rules: Setup,
}

impl<'a> Evidence<'a> {
    pub fn of(source: &'a Finding) -> Option<Self> {
        let guarantee = source.guarantee().or_else(|| by_odds(source))?;
        Some(Self { source, game: Difficulty::of(&source.rules), guarantee })
    }

    pub fn bounds_on(&self, game: &Difficulty) -> Guarantee {
        Guarantee {
            least: self.guarantee.least.filter(|_| game.is_no_harder_than(&self.game)),
            most: self.guarantee.most.filter(|_| self.game.is_no_harder_than(game)),
        }
    }
}

fn by_odds(finding: &Finding) -> Option<Guarantee> {
    let chance = finding.chance()?;
    let target = finding.rules.target.value();
    let is_certain = chance.least == 1.0 && chance.losing.is_none_or(|losing| losing == 0.0);
    // A player who must stay in a region may lose where a free one would not.
    let can_lose = (chance.most < 1.0 || chance.losing > Some(0.0)) && !finding.rules.is_restricted();
    Some(Guarantee { least: is_certain.then_some(target), most: can_lose.then_some(target / 2) })
}

impl<'a> Difficulty<'a> {
    pub fn of(rules: &'a Rules) -> Self {
        let other_rules = Setup {
            board: None,
            target: None,
            spawn: None,
            spawn_sequence: None,
            spawn_cells: None,
            loss: None,
            player: None,
            horizon: None,
            ..rules.setup()
        };
        Self { rules, other_rules }
    }

    /// Whether the adversary has no more choices here than in the other game, and the player no fewer.
    fn is_no_harder_than(&self, other: &Self) -> bool {
        let (own, theirs) = (self.rules, other.rules);
        // A board on its side is the same game, except for someone who presses fixed keys.
        let is_turned =
            own.shape.rows() == theirs.shape.columns() && own.shape.columns() == theirs.shape.rows();
        (own.shape == theirs.shape || is_turned && !matches!(own.player, Player::Keys(_)))
            && has_no_more_spawns(&own.spawn, &theirs.spawn)
            && (own.spawn_cells == theirs.spawn_cells || own.spawn_cells == SpawnCells::Border)
            && (own.loss == theirs.loss || own.loss == Loss::NoMove)
            && (own.player == theirs.player || own.player == Player::Best)
            && self.other_rules == other.other_rules
    }
}

fn has_no_more_spawns(own: &Spawn, theirs: &Spawn) -> bool {
    let has_no_other_tiles = own.tiles().iter().all(|tile| theirs.tiles().contains(tile));
    match theirs {
        Spawn::Sequence(order) if order.len() > 1 => own == theirs,
        _ => has_no_other_tiles,
    }
}
