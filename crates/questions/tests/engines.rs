//! The engines as the library drives them, against plain solvers on seeded random rules.

use std::collections::HashSet;
use std::ops::ControlFlow;

use best_case::fewest_moves;
use checker::Claim;
use rules::plain_solver::{PlainSolver, random_rules};
use rules::{Grid, Player, Rules, Tile};
use runtime::control::Control;
use serde_json::json;
use solve2048_questions::verdict::{Method, Options, Preferences};
use solve2048_questions::{Askable, BestCaseQuestion, Run, VerdictQuestion};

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
fn the_best_case_equals_a_breadth_first_search_and_its_witnesses_replay() {
    let (random, mut reached, mut below_ceiling) = (&mut fastrand::Rng::with_seed(8), 0, 0);
    for _ in 0..60 {
        let rules =
            std::iter::repeat_with(|| random_rules(random)).find(|rules| rules.shape.cells() <= 6).unwrap();
        let target = Tile::from_exponent(random.u8(2..=rules.tile_ceiling().exponent() + 1).max(2));
        let rules = rules.with_player(Player::Best).with_target(target);
        let (folder, (moves, tile)) = (tempfile::tempdir().unwrap(), best_case(&rules));
        let run = Run::open(
            folder.path(),
            BestCaseQuestion::new(&rules.setup(), &()).unwrap(),
            &Default::default(),
        );
        let report = run.unwrap().work(&Control::unlimited(), &|_| ()).unwrap().answer;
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
        (20..55).contains(&reached) && below_ceiling > 5,
        "the rules are one-sided: {reached}, {below_ceiling}"
    );
}

#[test]
fn the_sweep_proves_what_the_plain_solver_finds_under_random_rules() {
    let (random, mut swept) = (&mut fastrand::Rng::with_seed(11), 0);
    for _ in 0..150 {
        let rules = random_rules(random);
        let horizon =
            random.bool().then(|| rules.start_sums().end() + random.u64(1..3 * rules.target.value()));
        let options = Options { method: Some(Method::Sweep), horizon, ..Options::default() };
        let Ok(question) = VerdictQuestion::new(&rules.setup(), &options) else { continue };
        let (folder, certified) =
            (tempfile::tempdir().unwrap(), Preferences { certificate: Some(true), no_certificate: None });
        let report = Run::open(folder.path(), question, &certified)
            .unwrap()
            .work(&Control::unlimited(), &|_| ())
            .unwrap();
        assert_eq!(report.answer.certificates.len(), usize::from(report.is_settled()));
        for certificate in &report.answer.certificates {
            let claim = if PlainSolver::new(&rules).always_wins() { Claim::Always } else { Claim::NotAlways };
            let header =
                checker::check(std::fs::File::open(&certificate.path).unwrap(), 8 << 20).unwrap().header;
            assert_eq!((header.claim, json!(header.rules)), (claim, json!(rules.setup())));
            swept += 1;
        }
    }
    assert!(swept > 80, "only {swept} came from the sweep");
}
