//! Which large tiles the boards of a layer can hold, and what becomes of a board that holds others.

use rules::Tile;

use super::{Game, Weight};

/// The boards of one layer that have the same large tiles, and so the same weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Material {
    pub weight: Weight,
    /// How many pairs of large tiles the player of a coarse game may choose to merge.
    pub spares: u32,
}

/// What decides whether the afterstates of one sum and one weight are safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// They have the target's mass, or lie past a safe horizon.
    Safe,
    /// They lie past a lost horizon.
    Lost,
    /// The player has agreed not to go there, so they count as lost.
    Outside,
    /// Their layer has a bit for each.
    InLayer,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LargeSet {
    pub weight: Weight,
    pub mass: u64,
}

impl LargeSet {
    pub fn count(self) -> u32 {
        self.weight.large_tiles()
    }
}

impl Game {
    /// By ascending mass. Some may have no board.
    pub fn materials(&self, sum: u64) -> Vec<Material> {
        let step = self.large.value();
        let least_mass = sum.saturating_sub(self.most_tiles() * step / 2);
        let weight = |mass: u64, large| Weight::new(((sum - mass) / self.unit.value()) as u32, large);
        if !self.is_coarse() {
            let all = &self.exact_large_tiles;
            let fitting = all[all.partition_point(|large| large.mass < least_mass)..].iter();
            let material =
                |large: &LargeSet| Material { weight: weight(large.mass, large.weight.large()), spares: 0 };
            let materials = fitting.take_while(|large| large.mass <= sum).map(material);
            return materials.filter(|material| !self.is_outside(material.weight)).collect();
        }
        let origin = self.origin.unwrap_or_default();
        let first = least_mass.max(origin.mass).max(self.pass.min_mass()).div_ceil(step);
        let masses = (first..=sum.min(self.rules.target.value() - 1) / step).map(|steps| steps * step);
        let materials = masses.flat_map(|mass| {
            // Each threshold of mass that is gained brings one large tile.
            let most = (u64::from(origin.count()) + (mass - origin.mass) / step).min(self.most_tiles());
            (mass.count_ones()..=most as u32)
                .map(move |large| Material { weight: weight(mass, large), spares: large - mass.count_ones() })
        });
        materials.collect()
    }

    /// Of the afterstates whose two halves have these weights.
    pub fn standing(&self, sum: u64, halves: [Weight; 2]) -> Standing {
        let weight = halves[0] + halves[1];
        if self.is_coarse() && self.mass(sum, weight) >= self.rules.target.value() {
            Standing::Safe
        } else if self.is_outside(weight) || !self.may_join(halves) {
            Standing::Outside
        } else if sum < self.ceiling {
            Standing::InLayer
        } else if self.is_safe_past_horizon() {
            Standing::Safe
        } else {
            Standing::Lost
        }
    }

    /// False only if no spawn and move lead from a board of `from`, whose sum is `sum`, to one of the weight `to`.
    pub fn may_lead(&self, (sum, from): (u64, Material), spawn: Tile, to: Weight) -> bool {
        let Some(gained) = self.mass(sum + spawn.value(), to).checked_sub(self.mass(sum, from.weight)) else {
            return false;
        };
        let unmerged = u64::from(from.weight.large_tiles()) + gained / self.large.value();
        match unmerged.checked_sub(to.large_tiles().into()) {
            Some(merges) if self.is_coarse() => merges <= from.spares.into(),
            Some(_) => grows_into(from.weight, to),
            None => false,
        }
    }

    fn mass(&self, sum: u64, weight: Weight) -> u64 {
        sum - u64::from(weight.small()) * self.unit.value()
    }

    fn is_outside(&self, weight: Weight) -> bool {
        self.most_small_sum(weight).is_none_or(|most| u64::from(weight.small()) * self.unit.value() > most)
    }

    /// What the limits let the small tiles add up to beside these large ones. `None` if those break a limit.
    pub(super) fn most_small_sum(&self, weight: Weight) -> Option<u64> {
        /// The cells of a corner's block.
        const MOST_IN_A_CORNER: u32 = 4;
        let Some(limits) = self.pass.large_tiles() else { return Some(u64::MAX) };
        let counts = weight.counts();
        let mass_of = |counts: &[u32]| -> u64 {
            (0..).zip(counts).map(|(kind, &count)| u64::from(count) * (self.large.value() << kind)).sum()
        };
        let (below_corner, in_corner) = counts.split_at(self.corner_kind.into());
        if limits.max_mass.is_some_and(|most| mass_of(&counts) > most)
            || limits.max_count.is_some_and(|most| weight.large_tiles() > most)
            || in_corner.iter().sum::<u32>() > MOST_IN_A_CORNER
        {
            return None;
        }
        let max_rest = limits.corner.and_then(|corner| corner.max_rest).unwrap_or(u64::MAX);
        Some(max_rest.checked_sub(mass_of(below_corner))?.min(limits.max_small_sum.unwrap_or(u64::MAX)))
    }

    pub(super) fn large_tiles_at_start(&self) -> Option<LargeSet> {
        let large = Vec::from_iter(self.rules.from?.tiles().filter(|&tile| tile >= self.large));
        // A position that has won has no layers, so its weight does not matter.
        let weights = large
            .iter()
            .filter(|&&tile| tile < self.rules.target)
            .map(|&tile| self.weight_of(self.code(tile.min(self.top))));
        Some(LargeSet {
            weight: weights.fold(Weight::default(), |all, each| all + each),
            mass: large.iter().map(|tile| tile.value()).sum(),
        })
    }

    pub(super) fn list_exact_large_tiles(&self) -> Vec<LargeSet> {
        let has_won = self.rules.from.is_some_and(|position| self.rules.is_won(&position));
        if self.is_coarse() || has_won {
            return Vec::new();
        }
        let mut all = vec![LargeSet::default()];
        for kind in 0..self.top.exponent() - self.large.exponent() {
            let one_more = |large: &LargeSet| {
                (u64::from(large.count()) < self.most_tiles()).then(|| LargeSet {
                    weight: large.weight + Weight::of_large_tile(kind),
                    mass: large.mass + (self.large.value() << kind),
                })
            };
            all = all.into_iter().flat_map(|large| std::iter::successors(Some(large), one_more)).collect();
        }
        all.retain(|large| {
            large.mass >= self.pass.min_mass()
                && !self.is_outside(large.weight)
                && self.origin.is_none_or(|origin| grows_into(origin.weight, large.weight))
        });
        all.sort_by_key(|large| (large.mass, large.weight));
        all
    }
}

/// Tiles only merge, so in the exact game those of any value or more never add up to less than they did.
fn grows_into(earlier: Weight, later: Weight) -> bool {
    let mut surplus = 0i64;
    earlier.counts().into_iter().zip(later.counts()).enumerate().rev().all(|(kind, (earlier, later))| {
        surplus += (i64::from(later) - i64::from(earlier)) << kind;
        surplus >= 0
    })
}
