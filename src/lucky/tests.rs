use std::collections::HashSet;
use std::ops::ControlFlow;

use super::Run;
use crate::formulas::moves::fewest_moves;
use checker::{self, Claim};
use rules::plain_solver::random_rules;
use rules::{Grid, Player, Rules, Tile};
use runtime::control::Control;

/// By plain breadth-first search: the fewest moves to the target, and the largest tile.
fn best_case(rules: &Rules) -> (Option<u64>, Tile) {
    let (mut states, mut seen, mut fewest) = (Vec::new(), HashSet::new(), None);
    let _: ControlFlow<()> = rules.for_each_start(|start| {
        states.push(start);
        ControlFlow::Continue(())
    });
    for moves in 0.. {
        states.retain(|&state| seen.insert(state));
        if states.is_empty() {
            break;
        }
        fewest = fewest.or(states.iter().any(|state| rules.is_won(state)).then_some(moves));
        let afterstates: Vec<Grid> =
            states.iter().flat_map(|state| rules.replies(state, 0)).map(|reply| reply.1).collect();
        states = afterstates.iter().flat_map(|after| rules.spawns(after, after.sum())).collect();
    }
    (fewest, seen.iter().filter_map(Grid::largest).max().unwrap())
}

#[test]
fn equals_a_breadth_first_search_and_its_witnesses_replay() {
    let (random, mut reached, mut below_ceiling) = (&mut fastrand::Rng::with_seed(8), 0, 0);
    for _ in 0..150 {
        let rules =
            std::iter::repeat_with(|| random_rules(random)).find(|rules| rules.shape.cells() <= 6).unwrap();
        let target = Tile::from_exponent(random.u8(2..=rules.tile_ceiling().exponent() + 1).max(2));
        let rules = rules.with_player(Player::Best).with_target(target);
        let (folder, (moves, tile)) = (tempfile::tempdir().unwrap(), best_case(&rules));
        let report = Run::open(folder.path(), rules.setup(), None)
            .unwrap()
            .answer(&Control::unlimited(), &|_| ())
            .unwrap();
        assert_eq!(
            (report.fewest_moves, report.largest_tile),
            (Some(moves), Some(tile)),
            "{:?}",
            rules.setup()
        );
        assert!(tile <= rules.tile_ceiling() && moves.is_none_or(|moves| moves >= fewest_moves(&rules)));

        let replay = |path: Option<String>| {
            let verified = checker::check(std::fs::File::open(path?).unwrap(), u64::MAX).unwrap();
            assert_eq!(verified.header.claim, Claim::Possible);
            Some((verified.header.rules.target, verified.states))
        };
        assert_eq!(replay(report.fewest_moves_witness), moves.map(|moves| (rules.target.value(), moves)));
        assert_eq!(replay(report.largest_tile_witness).map_or(2, |(target, _)| target), tile.value());
        reached += u32::from(moves.is_some());
        below_ceiling += u32::from(tile < rules.tile_ceiling());
    }
    assert!(
        (50..140).contains(&reached) && below_ceiling > 10,
        "the rules are one-sided: {reached}, {below_ceiling}"
    );
}
