use std::collections::{BTreeMap, BTreeSet};

use super::*;
use solve2048_expectimax::Tally;

#[test]
fn counts_agree_with_a_plain_listing_under_random_rules() {
    let random = &mut Rng::with_seed(17);
    for _ in 0..120 {
        let rules = tiny_rules(random, 9).with_player(Player::Best);
        let (has_target, max_sum) =
            (random.bool(), (rules.shape.cells() > 5 || random.bool()).then(|| random.u64(..36)));
        let is_counted = |grid: &Grid| {
            !(has_target && rules.is_won(grid)) && max_sum.is_none_or(|most| grid.sum() <= most)
        };
        let mut layers: BTreeMap<u64, BTreeSet<Grid>> = BTreeMap::new();
        let _: std::ops::ControlFlow<()> = rules.for_each_start(|start| {
            layers.entry(start.sum()).or_default().insert(least_image(&start));
            std::ops::ControlFlow::Continue(())
        });
        let mut expected = Vec::new();
        while let Some((sum, mut states)) = layers.pop_first() {
            states.retain(is_counted);
            let replies = states.iter().flat_map(|state| rules.replies(state, 0));
            let afterstates =
                BTreeSet::from_iter(replies.map(|(_, after, _)| least_image(&after)).filter(is_counted));
            for state in afterstates.iter().flat_map(|after| rules.spawns(after, sum)) {
                layers.entry(state.sum()).or_default().insert(least_image(&state));
            }
            let dead = states.iter().filter(|state| rules.replies(state, 0).is_empty()).count() as u64;
            let tally = Tally { states: states.len() as u64, afterstates: afterstates.len() as u64, dead };
            expected.extend((tally.states > 0).then_some((sum, tally)));
        }
        let layers = run_with(&rules, has_target, Goal::Count { max_sum }, 2, 1 << 30).snapshot.layers;
        let found = Vec::from_iter(layers.iter().map(|layer| (layer.sum, layer.tally.unwrap())));
        assert_eq!(found, expected, "{:?} {has_target} {max_sum:?}", rules.setup());
    }
}
