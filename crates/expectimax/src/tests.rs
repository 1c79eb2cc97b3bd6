use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use fastrand::Rng;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::spawner::{Spawner, Spawns};
use super::{Chance, Game, Goal, Snapshot, Table, Tally, Worth, frames, solve};
use rules::board::Word;
use rules::plain_solver::{PlainSolver, random_grid, random_rules};
use rules::{Grid, Loss, Move, Player, Rules, Setup, Shape, SpawnCells, Tile};
use runtime::Vectors;
use runtime::control::{Control, base_bytes, step_of};
use store::Folder;

fn classic(board: &str, target: u64) -> Rules {
    Setup { board: Some(board.into()), target: Some(target), ..Setup::default() }.validate().unwrap()
}

fn tiny_rules(random: &mut Rng, most_cells: usize) -> Rules {
    let rules = std::iter::repeat_with(|| random_rules(random))
        .find(|rules| rules.shape.cells() <= most_cells)
        .unwrap();
    rules.with_player(Player::Best)
}

struct Solved {
    snapshot: Snapshot,
    table: Option<Table>,
    rounding: f64,
    _folder: tempfile::TempDir,
}

/// `spare` is the memory beyond the least that the process needs.
fn run_with(rules: &Rules, has_target: bool, goal: Goal, threads: usize, spare: u64) -> Solved {
    let (directory, game) = (tempfile::tempdir().unwrap(), Game::new(rules, has_target, goal).unwrap());
    let (folder, mut snapshot) = (Folder::lock(directory.path()).unwrap(), Snapshot::default());
    let control = Control::new(base_bytes(threads as u64) + spare, None, Duration::MAX);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| step_of(solve(&game, &mut snapshot, &folder, &control, &mut |_| Ok(()))))
        .unwrap()
        .unwrap();
    snapshot.answer = snapshot.answer.map(|worth| snapshot.widened(&game, worth));
    let rounding = snapshot.rounding_bound(&game);
    Solved {
        table: Table::open(&folder, game, snapshot.clone()).ok(),
        snapshot,
        rounding,
        _folder: directory,
    }
}

fn run(rules: &Rules, goal: Goal) -> Solved {
    run_with(rules, goal != Goal::Score, goal, 1, 1 << 30)
}

/// Expectimax by plain recursion, in fractions.
struct Fractions<'a> {
    rules: &'a Rules,
    is_for_score: bool,
    known: HashMap<Grid, BigRational>,
}

impl Fractions<'_> {
    fn mean(&mut self, board: &Grid, of: &mut dyn FnMut(&mut Self, Grid) -> BigRational) -> BigRational {
        let (mut sum, mut weights) = (BigRational::zero(), BigInt::zero());
        for state in self.rules.spawns(board, board.sum()).collect::<Vec<_>>() {
            let tile = Tile::try_from(state.sum() - board.sum()).unwrap();
            // The test's weights are tenths, halves and thirds.
            let weight = BigInt::from((self.rules.spawn.share(tile) * 30.0).round() as u64);
            sum += of(self, state) * &weight;
            weights += weight;
        }
        sum / weights
    }

    fn opening(&mut self, board: &Grid, missing: usize) -> BigRational {
        if missing == 0 {
            self.state(board)
        } else {
            self.mean(board, &mut |own, next| own.opening(&next, missing - 1))
        }
    }

    fn state(&mut self, state: &Grid) -> BigRational {
        if !self.is_for_score && self.rules.is_won(state) {
            return BigRational::one();
        }
        self.rules
            .replies(state, 0)
            .iter()
            .map(|&(towards, ..)| self.worth(state, towards))
            .max()
            .unwrap_or_default()
    }

    fn worth(&mut self, state: &Grid, towards: Move) -> BigRational {
        let after = state.slide(towards).unwrap();
        if !self.known.contains_key(&after) {
            let is_won = !self.is_for_score && self.rules.is_won(&after);
            let value = if is_won {
                BigRational::one()
            } else {
                self.mean(&after, &mut |own, next| own.state(&next))
            };
            self.known.insert(after, value);
        }
        &self.known[&after] + BigInt::from(if self.is_for_score { merged(state, towards) } else { 0 })
    }
}

/// The score of a move, merge by merge.
fn merged(state: &Grid, towards: Move) -> u64 {
    let of_line = |line| {
        let tiles = Vec::from_iter(state.line(towards, line));
        tiles.chunk_by(Tile::eq).map(|same| same.len() as u64 / 2 * 2 * same[0].value()).sum::<u64>()
    };
    (0..state.shape().lines(towards).0).map(of_line).sum()
}

fn assert_close(worth: Option<Worth>, exact: &BigRational, rounding: f64, rules: &Rules) {
    let pairs = match worth {
        Some(Worth::Probability(chance)) => {
            vec![(chance.to_win(), exact.clone()), (chance.to_lose(), BigRational::one() - exact)]
        }
        Some(Worth::Score(score)) => vec![(score, exact.clone())],
        other => panic!("{other:?} for {:?}", rules.setup()),
    };
    for (found, exact) in pairs {
        let error = (BigRational::from_float(found).unwrap() - &exact).abs();
        assert!(
            error <= &exact * BigRational::from_float(rounding).unwrap(),
            "{found} for {:?}: {:?}",
            exact.to_f64(),
            rules.setup()
        );
    }
}

#[test]
fn values_and_moves_agree_with_exact_fractions_under_random_rules() {
    let (random, mut uncertain) = (&mut Rng::with_seed(15), 0);
    for round in 0..160 {
        let is_for_score = round % 2 == 0;
        let rules = tiny_rules(random, if is_for_score { 5 } else { 6 });
        let solved = run(&rules, if is_for_score { Goal::Score } else { Goal::Probability });
        let mut fractions = Fractions { rules: &rules, is_for_score, known: HashMap::new() };
        let exact = match rules.from {
            Some(position) => fractions.state(&position),
            None => fractions.opening(&Grid::empty(rules.shape), rules.start_tiles),
        };
        assert_close(solved.snapshot.answer, &exact, solved.rounding, &rules);
        uncertain += u32::from(!is_for_score && !exact.is_integer());

        let afterstates = BTreeSet::from_iter(
            fractions.known.keys().copied().filter(|after| is_for_score || !rules.is_won(after)),
        );
        let states = afterstates.iter().step_by(7).flat_map(|after| rules.spawns(after, after.sum()));
        for state in states.filter(|state| is_for_score || !rules.is_won(state)) {
            for (towards, ..) in
                rules.replies(&state, 0).into_iter().filter(|reply| is_for_score || !rules.is_won(&reply.1))
            {
                let worth = solved.table.as_ref().unwrap().worth(&state, towards).unwrap();
                assert_close(worth, &fractions.worth(&state, towards), solved.rounding, &rules);
            }
        }
    }
    assert!(uncertain > 15, "only {uncertain} games were in doubt");
}

#[test]
fn the_probability_is_1_just_where_the_verdict_is_always() {
    let random = &mut Rng::with_seed(16);
    for _ in 0..150 {
        let mut rules = tiny_rules(random, 9);
        if random.u8(..3) == 0 && rules.from.is_none() {
            let spawn = Some("2:1,4:1e-200".into());
            rules = Setup { spawn, spawn_sequence: None, ..rules.setup() }.validate().unwrap();
        }
        let Some(Worth::Probability(chance)) = run(&rules, Goal::Probability).snapshot.answer else {
            panic!()
        };
        let is_always = PlainSolver::new(&rules).always_wins();
        assert_eq!([chance.to_win() == 1.0, chance.to_lose() == 0.0], [is_always; 2], "{:?}", rules.setup());
    }
}

/// The least of a board's symmetries, by reflecting it cell by cell.
fn least_image(grid: &Grid) -> Grid {
    let (shape, side) = (grid.shape(), grid.shape().columns());
    let transposed = (shape.rows() == side)
        .then(|| Grid::from_fn(shape, |cell| grid.get(cell % side * side + cell / side)));
    let turns = [*grid].into_iter().chain(transposed).flat_map(|grid| [grid, grid.flipped(Move::Left)]);
    turns.flat_map(|grid| [grid, grid.flipped(Move::Up)]).min().unwrap()
}

#[test]
fn counts_agree_with_a_plain_listing_under_random_rules() {
    let random = &mut Rng::with_seed(17);
    for _ in 0..120 {
        let rules = tiny_rules(random, 9);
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

fn assert_kernel_is_plain<W: Word + std::fmt::Debug>(game: &Game, random: &mut Rng) {
    let (rules, shape) = (&game.rules, game.rules.shape);
    let raise = rules.target.exponent() - 4;
    let mut afterstates = BTreeMap::new();
    for round in 0..60 {
        // Few kinds of tile make merges common, and nearly full boards make corners and dead ends.
        let [low, more] = [(); 2].map(|()| random_grid(random, shape, 3));
        let tile = |cell| low.get(cell).or(more.get(cell).filter(|_| round % 3 == 0));
        let state = Grid::from_fn(shape, |cell| {
            tile(cell).map(|tile| Tile::from_exponent(tile.exponent() + round % 2 * raise))
        });
        let moved = state.slide(Move::ALL[random.usize(..4)]).filter(|after| !rules.is_won(after));
        afterstates.extend(moved.map(|after| (frames::key::<W>(&after), after)));
    }
    let (keys, tile) = (Vec::from_iter(afterstates.keys().copied()), Tile::from_exponent(1));
    for spawner in Vectors::all().into_iter().map(|vectors| Spawner::<W>::new(game, vectors)) {
        for batch in spawner.batches(&keys, 50) {
            let (mut spawns, mut found) = (Spawns::default(), vec![Vec::new(); batch.len()]);
            spawner.find_spots(batch, &mut spawns);
            spawner.spawn(tile, &mut spawns);
            let (moves, mut options) = (&spawns.moves, vec![BTreeSet::new(); spawns.owners.len()]);
            for (&key, &place) in moves.keys().iter().zip(moves.places()) {
                let (list, lane) = (place as usize / 64, place as usize % 64);
                options[list / 4 * 64 + lane].insert((key, moves.gains[list / 2][lane] as u64));
            }
            for (at, (&owner, options)) in spawns.owners.iter().zip(options).enumerate() {
                found[owner as usize].push((moves.wins[at / 64] >> (at % 64) & 1 == 1, options));
            }
            for (key, mut found) in batch.iter().zip(found) {
                let options = |state: Grid| {
                    let (won, open): (Vec<_>, Vec<_>) =
                        rules.replies(&state, 0).into_iter().partition(|reply| rules.is_won(&reply.1));
                    (
                        !won.is_empty(),
                        open.iter()
                            .map(|(towards, after, _)| (frames::key(after), merged(&state, *towards)))
                            .collect(),
                    )
                };
                let mut expected = Vec::from_iter(rules.spawns(&afterstates[key], 0).map(options));
                found.sort();
                expected.sort();
                assert_eq!(found, expected, "{}", afterstates[key]);
            }
        }
    }
}

#[test]
fn the_kernel_agrees_with_the_plain_rules_on_every_shape() {
    let random = &mut Rng::with_seed(18);
    for shape in (1..=25).flat_map(|rows| (1..=25).filter_map(move |columns| Shape::new(rows, columns).ok()))
    {
        let setup = Setup {
            spawn: Some("2".into()),
            spawn_cells: Some(SpawnCells::ALL[random.usize(..2)].to_string()),
            loss: Some(Loss::ALL[random.usize(..2)].to_string()),
            ..classic(&shape.to_string(), 32768).setup()
        };
        let rules = setup.validate().unwrap();
        let mut game = Game { rules, goal: Goal::Score };
        if game.fits_nibbles() {
            assert_kernel_is_plain::<u64>(&game, random);
        }
        game.rules = game.rules.with_target(Tile::from_exponent(31));
        assert_kernel_is_plain::<u128>(&game, random);
    }
}

#[test]
fn threads_and_memory_change_no_bit() {
    let (line, square) = (classic("1x14", 16), classic("4x4", 8));
    let count = Goal::Count { max_sum: Some(34) };
    for (rules, goal) in [
        (&line, Goal::Probability),
        (&square, Goal::Probability),
        (&classic("3x4", 16), Goal::Probability),
        (&classic("4x4", 64), count),
        (&classic("2x3", 4), Goal::Score),
    ] {
        let outcome = |threads: usize, spare| {
            let Snapshot { answer, layers, .. } =
                run_with(rules, goal != Goal::Score, goal, threads, spare).snapshot;
            (answer, Vec::from_iter(layers.iter().map(|layer| (layer.sum, layer.boards, layer.tally))))
        };
        let roomy = outcome(1, 1 << 30);
        // A mebibyte a thread is less than the wider of these layers take.
        for (threads, spare) in [(3, 1 << 30), (1, 1100 << 10), (2, 2100 << 10)] {
            assert_eq!(outcome(threads, spare), roomy, "{:?}", rules.setup());
        }
    }
}

#[test]
fn beam_bounds_hold_the_exact_value_and_close_on_it() {
    let bounds = |rules: &Rules, beam| match run(rules, Goal::Bounds { beam }).snapshot.answer {
        Some(Worth::Bounds(least, most)) => (least, most),
        other => panic!("{other:?}"),
    };
    let random = &mut Rng::with_seed(19);
    for _ in 0..60 {
        let rules = tiny_rules(random, 8);
        let Some(Worth::Probability(exact)) = run(&rules, Goal::Probability).snapshot.answer else {
            panic!()
        };
        let (least, most) = bounds(&rules, random.u64(1..40));
        assert!(least <= exact && exact <= most, "{:?}", rules.setup());
    }
    for rules in [classic("2x3", 64), classic("1x8", 32)] {
        let Some(Worth::Probability(exact)) = run(&rules, Goal::Probability).snapshot.answer else {
            panic!()
        };
        let gaps = [2, 40, 150, 100_000].map(|beam| {
            let (least, most) = bounds(&rules, beam);
            assert!(least <= exact && exact <= most);
            most.to_win_at_most() - least.to_win_at_least()
        });
        assert!(gaps.is_sorted_by(|wide, narrow| wide > narrow) && gaps[3] < 1e-11, "{gaps:?}");
    }
    assert_eq!(bounds(&classic("2x3", 16), 1000), (Chance::WON, Chance::WON));
}

#[test]
fn a_board_that_is_missing_from_its_layer_is_an_error() {
    let (rules, directory) = (classic("2x3", 32), tempfile::tempdir().unwrap());
    let (folder, mut snapshot, control) =
        (Folder::lock(directory.path()).unwrap(), Snapshot::default(), Control::unlimited());
    let go = |goal, snapshot: &mut Snapshot| {
        step_of(solve(&Game::new(&rules, true, goal).unwrap(), snapshot, &folder, &control, &mut |_| Ok(())))
    };
    go(Goal::Bounds { beam: 20 }, &mut snapshot).unwrap().unwrap();
    snapshot.layers.iter_mut().for_each(|layer| layer.values = None);
    assert!(go(Goal::Probability, &mut snapshot).unwrap_err().to_string().contains("missing"));
}
