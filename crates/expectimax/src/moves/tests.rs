#[path = "../../tests/engine/games.rs"]
#[allow(dead_code, reason = "the tests of the whole engine use the rest")]
mod games;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use games::*;
use rules::board::Word;
use rules::plain_solver::random_grid;
use rules::{Grid, Loss, Move, Player, Rules, Setup, Shape, SpawnCells, Tile};
use runtime::Vectors;

use crate::moves::{LANES, Spawner, Spawns, lanes_of};
use crate::problem::Layout;
use crate::snapshot::LayerId;
use crate::{Goal, Problem};

/// Whether some move wins, and where the others lead with what score.
type Options<W> = (bool, BTreeSet<(LayerId, W, u64)>);

/// Afterstates that the rules allow, each with its phase.
fn random_afterstates(problem: &Problem, random: &mut Rng) -> Vec<(Grid, usize)> {
    let (rules, shape) = (&problem.rules, problem.rules.shape);
    let kept = rules.region.kept.as_ref().map(|kept| kept.tiles);
    let base = kept.or(rules.first_seed()).unwrap_or(Grid::empty(shape));
    let raise = if kept.is_some() { 0 } else { rules.target.exponent() - 4 };
    let afterstates = (0..60).flat_map(|round| {
        // Few kinds of tile make merges common, and nearly full boards make corners and dead ends.
        let [low, more] = [(); 2].map(|()| random_grid(random, shape, 3));
        let tile = |cell| low.get(cell).or(more.get(cell).filter(|_| round % 3 == 0));
        let raised = |tile: Tile| Tile::from_exponent(tile.exponent() + round % 2 * raise);
        let state = Grid::from_fn(shape, |cell| base.get(cell).or(tile(cell).map(raised)));
        let phase = if let Player::Keys(keys) = &rules.player { random.usize(..keys.len()) } else { 0 };
        let replies = rules.replies(&state, phase);
        random.choice(replies).map(|(_, after, phase)| (after, phase))
    });
    afterstates.filter(|(after, _)| !rules.is_won(after) && problem.has_key_for(after)).collect()
}

/// Gives the number of afterstates that it tried.
fn assert_plain<W: Word + std::fmt::Debug>(problem: &Problem, random: &mut Rng) -> usize {
    let (rules, tile, afterstates) =
        (&problem.rules, Tile::from_exponent(1), random_afterstates(problem, random));
    for spawner in Vectors::all().into_iter().map(|vectors| Spawner::<W>::new(problem, vectors)) {
        // Only a line's moves depend on the layer, so on other boards all keys can be in one batch.
        let mut layers: BTreeMap<Option<LayerId>, BTreeMap<W, _>> = BTreeMap::new();
        for &(after, phase) in &afterstates {
            let (layer, key) = spawner.locate(&after, phase);
            layers
                .entry(problem.forgets_dead_tiles().then_some(layer))
                .or_default()
                .insert(key, (layer, after, phase));
        }
        for (layer, boards) in layers {
            for batch in spawner.batches(&Vec::from_iter(boards.keys().copied()), 50) {
                let mut spawns = Spawns::default();
                spawner.find_spots(batch, &mut spawns);
                spawner.spawn(layer.unwrap_or_default(), tile, &mut spawns);
                let next = |owner: u32| boards[&batch[owner as usize]].0.after(tile);
                for (key, mut found) in batch.iter().zip(by_afterstate(&spawns, batch.len(), next)) {
                    let (_, after, phase) = boards[key];
                    let options = |state: Grid| {
                        let (won, open): (Vec<_>, Vec<_>) = rules
                            .replies(&state, phase)
                            .into_iter()
                            .partition(|reply| rules.is_won(&reply.1));
                        let locate = |(towards, after, phase): (Move, Grid, usize)| {
                            let (layer, key) = spawner.locate(&after, phase);
                            (layer, key, merged(&state, towards))
                        };
                        (!won.is_empty(), open.into_iter().map(locate).collect())
                    };
                    let mut expected: Vec<Options<W>> = rules.spawns(&after, 0).map(options).collect();
                    found.sort();
                    expected.sort();
                    assert_eq!(found, expected, "{after} {:?}", rules.setup());
                }
            }
        }
    }
    afterstates.len()
}

/// For each afterstate, the options after a spawn in each of its cells.
fn by_afterstate<W: Word>(
    spawns: &Spawns<W>,
    count: usize,
    next: impl Fn(u32) -> LayerId,
) -> Vec<Vec<Options<W>>> {
    let (mut found, mut before) = (vec![Vec::new(); count], Options::default());
    for (spot, &owner) in spawns.owners.iter().enumerate() {
        let (group, lane) = (&spawns.moves.groups()[spot / LANES], spot % LANES);
        let is_set = |bits| lanes_of(bits).any(|each| each == lane);
        let (mut wins, mut options) = if is_set(group.shares) { before } else { Options::default() };
        wins |= is_set(group.wins);
        for number in (0..4).filter(|&number| is_set(group.open[number])) {
            options.insert((next(owner), group.keys[number][lane], group.gains[number / 2][lane] as u64));
        }
        let jumps = spawns.moves.jumps.iter().filter(|jump| jump.spot as usize == spot);
        options.extend(jumps.map(|jump| (jump.layer, jump.key, jump.gain as u64)));
        before = (wins, options);
        let width = spawns.widths.get(spot).map_or(1, |&width| width as usize);
        found[owner as usize].extend(std::iter::repeat_n(before.clone(), width));
    }
    found
}

#[test]
fn every_layout_agrees_with_the_plain_rules_on_every_shape() {
    let (random, mut tried) = (&mut Rng::with_seed(18), [0; 4]);
    let shapes = (1..=25).flat_map(|rows| (1..=25).filter_map(move |columns| Shape::new(rows, columns).ok()));
    for shape in shapes.chain([Shape::CLASSIC; 6]) {
        let setup = Setup {
            spawn: Some("2".into()),
            spawn_cells: Some(SpawnCells::ALL[random.usize(..2)].to_string()),
            loss: Some(Loss::ALL[random.usize(..2)].to_string()),
            ..classic(&shape.to_string(), 32768).setup()
        };
        let rules = setup.validate().unwrap();
        let keys = rules.with_player(Player::Keys(
            (0..random.usize(1..=6)).map(|_| Move::ALL[random.usize(..4)]).collect(),
        ));
        let from =
            Grid::from_fn(shape, |cell| [4, 3, 3].get(cell).map(|&exponent| Tile::from_exponent(exponent)));
        let keep = Setup { from: Some(from.to_string()), keep: Some(8), target: Some(64), ..setup };
        // Moves are generated without regard to the horizon, so it is put out of their reach.
        let formation = in_formation(random, &rules.with_target(Tile::from_exponent(4)), 2);
        let formation =
            formation.map(|rules| Setup { horizon: Some(1000), ..rules.setup() }.validate().unwrap());
        let line = |rules: &Rules| shape.is_line().then(|| (0, rules.clone(), Layout::Line));
        let games = [
            (1, rules.clone(), Layout::Frames),
            (1, keys.clone(), Layout::Upright),
            (2, keep.validate().unwrap(), Layout::Upright),
        ];
        for (kind, rules, layout) in games
            .into_iter()
            .chain(line(&rules))
            .chain(line(&keys))
            .chain(formation.map(|rules| (3, rules, Layout::Upright)))
        {
            let mut problem = Problem {
                rules,
                goal: Goal::Score,
                solves_every_move: false,
                solves_every_game: false,
                layout,
            };
            if problem.fits_nibbles() {
                tried[kind] += assert_plain::<u64>(&problem, random);
            }
            if problem.rules.region.is_whole_game() {
                problem.rules = problem.rules.with_target(Tile::from_exponent(31));
            }
            tried[kind] += assert_plain::<u128>(&problem, random);
        }
    }
    assert!(tried.iter().all(|&count| count > 1000), "{tried:?}");
}
