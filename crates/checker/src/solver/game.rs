//! The game to solve, and which boards its layers hold.

/// A game as a result states it. Tiles are face values, such as 64.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    pub rows: usize,
    pub columns: usize,
    pub target: u64,
    pub spawns: Spawns,
    /// New tiles appear only in the first and last row and column.
    pub spawns_on_border: bool,
    /// A spawn that fills the board ends the game, even if a merge is possible.
    pub loses_when_full: bool,
    /// The player may make any legal move, so all of them must be safe, and not just one.
    pub any_player: bool,
    pub start: Start,
    pub large_tiles: LargeTiles,
    pub horizon: Option<Horizon>,
    /// Boards with less mass are left out. The *mass* is the sum of the large tiles.
    pub min_mass: u64,
    /// Afterstates with more mass are lost, unless they have won.
    pub max_mass: Option<u64>,
    /// Afterstates with more large tiles are lost, unless they have won.
    pub max_large_tiles: Option<u32>,
    /// So are those whose small tiles add up to more,
    pub max_small_sum: Option<u64>,
    /// those of 4x4 whose tiles from this one up do not all lie in one corner's 2x2 block,
    pub corner: Option<u64>,
    /// and those whose tiles below `corner` add up to more.
    pub max_rest: Option<u64>,
    /// The layers hold only the boards in which every line is the outcome of some slide.
    pub is_pruned: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spawns {
    /// The adversary picks any of these.
    Values(Vec<u64>),
    /// These come in turn, again and again, from the first tile of the opening.
    Sequence(Vec<u64>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    /// This many spawns on an empty board.
    Opening(usize),
    /// The tiles of a given position, in any order. Where they stand does not affect the layers.
    Position(Vec<u64>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LargeTiles {
    /// The exact game, in which no tile is large.
    None,
    /// The exact game. Tiles from this one up are large, and keep their values.
    Exact(u64),
    /// The coarse game. Tiles from this threshold up are large, and all look alike.
    Coarse(u64),
}

/// Afterstates with this tile sum or more are not examined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Horizon {
    pub sum: u64,
    /// Whether they count as safe, or as lost.
    pub is_safe: bool,
}

impl Game {
    /// The classic rules on a board of this size: exact, and with no horizon.
    pub fn classic(rows: usize, columns: usize, target: u64) -> Self {
        Self {
            rows,
            columns,
            target,
            spawns: Spawns::Values(vec![2, 4]),
            spawns_on_border: false,
            loses_when_full: false,
            any_player: false,
            start: Start::Opening(2),
            large_tiles: LargeTiles::None,
            horizon: None,
            min_mass: 0,
            max_mass: None,
            max_large_tiles: None,
            max_small_sum: None,
            corner: None,
            max_rest: None,
            is_pruned: false,
        }
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        let (cells, large) = (self.rows.saturating_mul(self.columns), self.least_large());
        let named = [self.spawn_values(), self.given_tiles(), &[self.target, large]].concat();
        let is_tile = |tile: &u64| tile.is_power_of_two() && (2..=1 << 26).contains(tile);
        let fault = if !(2..=25).contains(&cells) {
            "a board has 2 to 25 cells"
        } else if !named.iter().all(is_tile) || self.target < 4 {
            "tiles are powers of two from 2 to 2^26, and the target is at least 4"
        } else if self.spawn_values().is_empty() {
            "it needs a tile to spawn"
        } else if !(1..=cells).contains(&self.starting_tiles().take(cells + 1).count()) {
            "it must start with at least one tile, and with no more tiles than cells"
        } else if self.large_tiles != LargeTiles::None
            && (large > self.target || self.spawn_values().iter().any(|&tile| tile >= large))
        {
            "large tiles must begin above the largest spawn, and not above the target"
        } else if self.is_coarse() && self.any_player {
            "the coarse game is for the best player only"
        } else if !self.is_coarse() && self.target / large > 1 << 6 {
            "an exact game has at most 6 kinds of large tile"
        } else if self
            .corner
            .is_some_and(|corner| !is_tile(&corner) || !(large..self.target).contains(&corner))
        {
            "a corner's tiles must be large ones below the target"
        } else if self.corner.is_some() && ([self.rows, self.columns] != [4, 4] || !self.is_pruned) {
            "a corner needs a pruned game on 4x4"
        } else if self.last_tile() / self.unit() >= 1 << 15 {
            "it tells apart at most 15 tiles"
        } else {
            return Ok(());
        };
        Err(format!("the second solver cannot take this game: {fault}"))
    }

    pub(super) fn is_coarse(&self) -> bool {
        matches!(self.large_tiles, LargeTiles::Coarse(_))
    }

    /// The smallest large tile. Where none is large this is the target, which no stored board holds.
    pub(super) fn least_large(&self) -> u64 {
        match self.large_tiles {
            LargeTiles::None => self.target,
            LargeTiles::Exact(tile) | LargeTiles::Coarse(tile) => tile,
        }
    }

    /// The largest tile that a move can make: the target, or the coarse game's X.
    pub(super) fn last_tile(&self) -> u64 {
        if self.is_coarse() { self.least_large() } else { self.target }
    }

    /// The smallest tile on any board.
    pub(super) fn unit(&self) -> u64 {
        let tiles = self.spawn_values().iter().chain(self.given_tiles());
        tiles.fold(self.least_large() / 2, |least, &tile| least.min(tile))
    }

    pub(super) fn spawn_values(&self) -> &[u64] {
        let (Spawns::Values(values) | Spawns::Sequence(values)) = &self.spawns;
        values
    }

    /// The tiles that can spawn on a board with this sum. In a sequence, the sum tells whose turn it is.
    pub(super) fn spawns_at(&self, sum: u64) -> &[u64] {
        let Spawns::Sequence(values) = &self.spawns else { return self.spawn_values() };
        let mut rest = sum % values.iter().sum::<u64>();
        for (turn, &value) in values.iter().enumerate() {
            if rest < value {
                return if rest == 0 { &values[turn..=turn] } else { &[] };
            }
            rest -= value;
        }
        &[]
    }

    /// The spawns that do not win on the spot, each once and the smallest first.
    pub fn spawns_to_try(&self, sum: u64) -> Vec<u64> {
        let mut tiles = self.spawns_at(sum).to_vec();
        tiles.retain(|&tile| tile < self.target);
        tiles.sort_unstable();
        tiles.dedup();
        tiles
    }

    /// No spawn on a board of a layer gives a larger sum.
    pub(super) fn largest_sum(&self) -> u64 {
        self.ceiling() + self.largest_spawn()
    }

    /// Of those that do not win on the spot.
    fn largest_spawn(&self) -> u64 {
        self.spawn_values().iter().copied().filter(|&tile| tile < self.target).max().unwrap_or(0)
    }

    /// The sum of a layer, and the sums above it that it, or a layer below it, is decided from. They ascend.
    pub fn within_a_spawn(&self, sum: u64) -> impl DoubleEndedIterator<Item = u64> + use<> {
        let step = self.smallest_spawn();
        (0..=self.largest_spawn() / step).map(move |steps| sum + steps * step)
    }

    /// For a sum that a spawn gives, but which is above every layer: whether its boards count as safe.
    pub fn verdict_above_layers(&self, sum: u64) -> Option<bool> {
        (sum >= self.ceiling()).then(|| self.horizon.is_some_and(|horizon| horizon.is_safe))
    }

    pub(super) fn given_tiles(&self) -> &[u64] {
        if let Start::Position(tiles) = &self.start { tiles } else { &[] }
    }

    fn smallest_spawn(&self) -> u64 {
        self.spawn_values().iter().fold(u64::MAX, |least, &tile| least.min(tile))
    }

    /// The tiles of the start that has the least sum.
    fn starting_tiles(&self) -> Box<dyn Iterator<Item = u64> + '_> {
        match (&self.start, &self.spawns) {
            (Start::Position(tiles), _) => Box::new(tiles.iter().copied()),
            (&Start::Opening(count), Spawns::Sequence(all)) => {
                Box::new(all.iter().copied().cycle().take(count))
            }
            (&Start::Opening(count), _) => Box::new(std::iter::repeat_n(self.smallest_spawn(), count)),
        }
    }

    /// Every layer has a sum below this.
    pub(super) fn ceiling(&self) -> u64 {
        let most_mass = self.target - self.last_tile();
        let fullest = most_mass + (self.rows * self.columns - 1) as u64 * self.last_tile() / 2;
        self.horizon.map_or(u64::MAX, |horizon| horizon.sum).min(fullest + 1)
    }

    pub fn has_layer(&self, sum: u64) -> bool {
        let start: u64 = self.starting_tiles().sum();
        (start.max(self.min_mass)..self.ceiling()).contains(&sum)
            && (sum - start).is_multiple_of(self.smallest_spawn())
            && !self.spawns_at(sum).is_empty()
    }

    /// The sums of all layers, from the top down.
    pub fn sums(&self) -> impl Iterator<Item = u64> + '_ {
        self.sums_below(u64::MAX)
    }

    pub fn sums_below(&self, above: u64) -> impl Iterator<Item = u64> + '_ {
        let (start, step) = (self.starting_tiles().sum::<u64>(), self.smallest_spawn());
        let steps = 0..self.ceiling().min(above).saturating_sub(start).div_ceil(step);
        steps.rev().map(move |steps| start + steps * step).filter(|&sum| self.has_layer(sum))
    }

    /// Whether the limits, but for where the tiles lie, make a board with this sum, mass and material lost.
    pub(super) fn exceeds_limits(&self, sum: u64, mass: u64, material: Material) -> bool {
        let exceeds = |value: u64, most: Option<u64>| most.is_some_and(|most| value > most);
        exceeds(mass, self.max_mass)
            || exceeds(material.count().into(), self.max_large_tiles.map(u64::from))
            || exceeds(sum - mass, self.max_small_sum)
            || exceeds(sum.saturating_sub(self.corner_mass(material)), self.max_rest)
    }

    /// The sum of those tiles that must lie in a corner.
    pub(super) fn corner_mass(&self, material: Material) -> u64 {
        self.corner.map_or(0, |corner| {
            let kinds_below = (corner / self.least_large()).ilog2();
            Material(material.0 >> (5 * kinds_below)).mass(corner)
        })
    }

    /// Whether the layer `sum` holds boards with this mass and material.
    pub(super) fn holds(&self, sum: u64, mass: u64, material: Material) -> bool {
        let least = self.least_large();
        let given_from = |value: u64| self.given_tiles().iter().filter(move |&&tile| tile >= value);
        let given_mass: u64 = given_from(least).sum();
        // A position with less than the least mass is not in the game, and so restricts nothing.
        let is_restricted = given_mass >= self.min_mass;
        if mass < self.min_mass.max(given_mass) || self.exceeds_limits(sum, mass, material) {
            false
        } else if self.is_coarse() {
            // Each new X adds the threshold to the mass.
            let most = match is_restricted {
                true => given_from(least).count() as u64 + (mass - given_mass) / least,
                false => mass / least,
            };
            mass < self.target
                && mass.is_multiple_of(least)
                && (u64::from(mass.count_ones())..=most).contains(&u64::from(material.0))
        } else {
            // Merges only move mass towards larger tiles.
            let held_from =
                |kind: u32| (kind..6).map(|k| u64::from(material.of_kind(k)) * (least << k)).sum();
            let keeps_up = |kind: u32| given_from(least << kind).sum::<u64>() <= held_from(kind);
            mass == held_from(0) && (!is_restricted || (0..6).all(keeps_up))
        }
    }

    /// Each mass and material that the layer `sum` holds.
    pub(super) fn materials(&self, sum: u64) -> Vec<(u64, Material)> {
        let (least, room) = (self.least_large(), (self.rows * self.columns - 1) as u32);
        let mut all = vec![(0, Material(0))];
        if self.is_coarse() {
            let first = sum.saturating_sub(u64::from(room) * least / 2).div_ceil(least);
            let masses = (first..=sum / least).map(|multiple| multiple * least);
            all = masses.flat_map(|mass| (0..=room).map(move |count| (mass, Material(count)))).collect();
        } else {
            for kind in 0..(self.target / least).ilog2() {
                let extend = |&(mass, material): &(u64, Material)| {
                    (0..=room - material.count()).map(move |count| {
                        (
                            mass + u64::from(count) * (least << kind),
                            Material(material.0 + (count << (5 * kind))),
                        )
                    })
                };
                all = all.iter().flat_map(extend).filter(|&(mass, _)| mass <= sum).collect();
            }
        }
        all.retain(|&(mass, material)| self.holds(sum, mass, material));
        all
    }
}

/// How many large tiles there are of each kind, as the digits of a number in base 32.
///
/// The lowest digit counts the smallest large tile. The coarse game has just that one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Material(pub u32);

impl Material {
    fn of_kind(self, kind: u32) -> u32 {
        self.0 >> (5 * kind) & 31
    }

    /// In an exact game whose least large tile is `least`: the sum of these tiles.
    pub fn mass(self, least: u64) -> u64 {
        (0..6).map(|kind| u64::from(self.of_kind(kind)) * (least << kind)).sum()
    }

    pub fn count(self) -> u32 {
        (0..6).map(|kind| self.of_kind(kind)).sum()
    }
}
