//! Tests the second solver against a recursion on lists of face values, and against recorded sweeps.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use solve2048_checker::solver::{
    Game, Horizon, Key, LargeTiles, Layer, Layers, Place, Sizes, Solver, Spawns, Start,
};

/// Lines of face values from the wall. The coarse game's X is written as the threshold.
type Board = Vec<Vec<u64>>;

fn small_games() -> Vec<Game> {
    let game =
        |rows, columns, target, large_tiles| Game { large_tiles, ..Game::classic(rows, columns, target) };
    let horizon = |sum, is_safe| Some(Horizon { sum, is_safe });
    let (none, exact, coarse) = (LargeTiles::None, LargeTiles::Exact, LargeTiles::Coarse);
    vec![
        game(2, 2, 16, none),
        Game { any_player: true, ..game(2, 3, 16, none) },
        Game { spawns: Spawns::Sequence(vec![2, 2, 4]), start: Start::Opening(3), ..game(6, 1, 32, none) },
        Game { spawns: Spawns::Values(vec![4, 8, 32]), horizon: horizon(60, false), ..game(3, 2, 32, none) },
        Game {
            spawns_on_border: true,
            loses_when_full: true,
            horizon: horizon(18, true),
            ..game(3, 3, 16, none)
        },
        Game { loses_when_full: true, spawns: Spawns::Values(vec![4, 8]), ..game(2, 4, 32, exact(16)) },
        Game { spawns: Spawns::Values(vec![2]), ..game(1, 7, 32, exact(4)) },
        game(2, 3, 32, exact(8)),
        Game { max_mass: Some(32), horizon: horizon(44, true), ..game(2, 3, 32, exact(8)) },
        Game { max_large_tiles: Some(2), min_mass: 16, ..game(2, 3, 32, exact(8)) },
        Game { start: Start::Position(vec![32, 8, 8, 2]), ..game(2, 3, 64, exact(8)) },
        Game { start: Start::Position(vec![16, 2]), min_mass: 48, ..game(1, 5, 64, exact(8)) },
        Game { horizon: horizon(72, true), ..game(2, 3, 64, coarse(8)) },
        Game { spawns: Spawns::Values(vec![2]), min_mass: 20, ..game(3, 3, 32, coarse(4)) },
        Game { start: Start::Position(vec![32, 16, 2]), ..game(1, 6, 64, coarse(8)) },
    ]
}

struct Plain<'a> {
    game: &'a Game,
    large: u64,
    is_coarse: bool,
    given: Vec<u64>,
    unit: u64,
    known: HashMap<(u64, Board), bool>,
}

impl<'a> Plain<'a> {
    fn new(game: &'a Game) -> Self {
        let (large, is_coarse) = match game.large_tiles {
            LargeTiles::None => (game.target, false),
            LargeTiles::Exact(tile) => (tile, false),
            LargeTiles::Coarse(tile) => (tile, true),
        };
        let given = if let Start::Position(tiles) = &game.start { tiles.clone() } else { Vec::new() };
        let (Spawns::Values(values) | Spawns::Sequence(values)) = &game.spawns;
        let unit = *values.iter().chain(&given).min().unwrap();
        Self { game, large, is_coarse, given, unit, known: HashMap::new() }
    }

    fn large_tiles(&self, board: &Board) -> u64 {
        board.iter().flatten().filter(|&&tile| tile >= self.large).count() as u64
    }

    fn small_sum(&self, board: &Board) -> u64 {
        board.iter().flatten().filter(|&&tile| tile < self.large).sum()
    }

    fn exceeds_limits(&self, sum: u64, board: &Board) -> bool {
        sum - self.small_sum(board) > self.game.max_mass.unwrap_or(u64::MAX)
            || self.large_tiles(board) > self.game.max_large_tiles.unwrap_or(99).into()
    }

    fn is_in_layer(&self, sum: u64, board: &Board) -> bool {
        let from = |tiles: &[u64], least| tiles.iter().filter(|&&tile| tile >= least).sum::<u64>();
        let Some(mass) = sum.checked_sub(self.small_sum(board)) else { return false };
        let given = if from(&self.given, self.large) >= self.game.min_mass { &self.given[..] } else { &[] };
        let is_possible = if self.is_coarse {
            let (count, given_count) = (self.large_tiles(board), self.large_tiles(&vec![given.to_vec()]));
            (from(given, self.large)..self.game.target).contains(&mass)
                && mass % self.large == 0
                && count >= mass.count_ones().into()
                && count <= given_count + (mass - from(given, self.large)) / self.large
        } else {
            let tiles = board.concat();
            from(&tiles, 0) == sum
                && (0..8).all(|k| from(&tiles, self.large << k) >= from(given, self.large << k))
        };
        is_possible && mass >= self.game.min_mass && !self.exceeds_limits(sum, board)
    }

    /// Every packed board with a tile and an empty cell.
    fn packed_boards(&self) -> Vec<Board> {
        let largest = if self.is_coarse { self.large } else { self.game.target / 2 };
        let tiles: Vec<u64> = (self.unit.ilog2()..=largest.ilog2()).map(|exponent| 1 << exponent).collect();
        let frames =
            BTreeSet::from([(self.game.rows, self.game.columns), (self.game.columns, self.game.rows)]);
        let mut boards = Vec::new();
        for (lines, length) in frames.into_iter().filter(|&(_, length)| length > 1) {
            let mut fillings = vec![Vec::new()];
            for cell in 0..lines * length {
                let extend = |cells: Vec<u64>| {
                    let tiles = if cell % length > 0 && cells[cell - 1] == 0 { &[] } else { &tiles[..] };
                    [&[0], tiles].concat().into_iter().map(move |tile| [&cells[..], &[tile]].concat())
                };
                fillings = fillings.into_iter().flat_map(extend).collect();
            }
            fillings.retain(|cells| cells.contains(&0) && cells.iter().any(|&tile| tile != 0));
            boards.extend(fillings.iter().map(|cells| cells.chunks(length).map(<[u64]>::to_vec).collect()));
        }
        boards
    }

    /// Each result of sliding these tiles, with the number of pairs of X's that merged.
    fn slide(&self, tiles: &[u64]) -> Vec<(Vec<u64>, u64)> {
        let then = |tile, rest, merged| {
            self.slide(rest).into_iter().map(move |(line, more)| ([vec![tile], line].concat(), merged + more))
        };
        match *tiles {
            [] => vec![(Vec::new(), 0)],
            [a, b, ..] if a == b && self.is_coarse && a == self.large => {
                then(a, &tiles[2..], 1).chain(then(a, &tiles[1..], 0)).collect()
            }
            [a, b, ..] if a == b => then(2 * a, &tiles[2..], 0).collect(),
            [a, ..] => then(a, &tiles[1..], 0).collect(),
        }
    }

    fn moves(&self, sum: u64, state: &Board) -> Vec<Board> {
        if self.game.loses_when_full && !state.concat().contains(&0) {
            return Vec::new();
        }
        let spares = self.large_tiles(state) - u64::from((sum - self.small_sum(state)).count_ones());
        let reversed =
            |board: &Board| board.iter().map(|line| line.iter().rev().copied().collect()).collect();
        let across: Board =
            (0..state[0].len()).map(|at| state.iter().map(|line| line[at]).collect()).collect();
        let mut moves = Vec::new();
        for turned in [reversed(state), state.clone(), reversed(&across), across] {
            let mut results = vec![(Board::new(), 0)];
            for line in &turned {
                let mut longer = Vec::new();
                for (mut slid, merged) in
                    self.slide(&Vec::from_iter(line.iter().copied().filter(|&t| t != 0)))
                {
                    slid.resize(line.len(), 0);
                    longer.extend(
                        results.iter().map(|(b, m)| ([&b[..], &[slid.clone()]].concat(), m + merged)),
                    );
                }
                results = longer;
            }
            moves.extend(results.into_iter().filter(|(b, m)| *m <= spares && *b != turned).map(|(b, _)| b));
        }
        moves
    }

    /// For each spawn that does not win, its tile and the afterstates of the moves that follow.
    fn turns(&self, sum: u64, board: &Board) -> Vec<(u64, Vec<Board>)> {
        let tiles = match &self.game.spawns {
            Spawns::Values(values) => values.clone(),
            Spawns::Sequence(values) => {
                let mut spawned = 0;
                let next = values.iter().cycle().find(|&&tile| {
                    spawned += tile;
                    spawned > sum
                });
                vec![*next.unwrap()]
            }
        };
        let (lines, length, mut turns) = (board.len(), board[0].len(), Vec::new());
        for (line, at) in (0..lines * length).map(|cell| (cell / length, cell % length)) {
            let is_inner = 0 < line && line + 1 < lines && 0 < at && at + 1 < length;
            if board[line][at] == 0 && !(is_inner && self.game.spawns_on_border) {
                for &tile in tiles.iter().filter(|&&tile| tile < self.game.target) {
                    let mut state = board.clone();
                    state[line][at] = tile;
                    turns.push((tile, self.moves(sum + tile, &state)));
                }
            }
        }
        turns
    }

    fn is_safe(&mut self, sum: u64, board: &Board) -> bool {
        let best = if self.is_coarse {
            sum - self.small_sum(board)
        } else {
            board.concat().into_iter().max().unwrap()
        };
        if best >= self.game.target || self.exceeds_limits(sum, board) {
            return best >= self.game.target;
        } else if let Some(horizon) = self.game.horizon.filter(|horizon| sum >= horizon.sum) {
            return horizon.is_safe;
        } else if let Some(&known) = self.known.get(&(sum, board.clone())) {
            return known;
        }
        let is_safe = self.turns(sum, board).iter().all(|(tile, moves)| {
            let safe = moves.iter().filter(|after| self.is_safe(sum + tile, after)).count();
            safe > 0 && (safe == moves.len() || !self.game.any_player)
        });
        self.known.insert((sum, board.clone()), is_safe);
        is_safe
    }

    fn weight(&self, tiles: &[u64]) -> [u32; 2] {
        let large = tiles.iter().filter(|&&tile| tile >= self.large);
        let small = self.small_sum(&vec![tiles.to_vec()]) / self.unit;
        [large.map(|tile| 32u32.pow((tile / self.large).ilog2())).sum(), small as u32]
    }

    /// Places the listed ones among a layer's boards, by sorting their halves as the format says.
    fn places(&self, boards: &[&Board]) -> BTreeMap<Board, Place> {
        let mut blocks = BTreeMap::<Key, Vec<_>>::new();
        for &board in boards {
            let (near, far) = board.split_at(board.len().div_ceil(2));
            let [near, far] = [near.to_vec(), far.iter().rev().cloned().collect()].map(|half: Board| {
                let mask = half.concat().iter().rev().fold(0, |mask, &tile| mask * 2 + u32::from(tile != 0));
                let cut = board[0].len().div_ceil(2);
                let wall = half.iter().flat_map(|line| line[..cut].to_vec()).collect::<Vec<_>>();
                let open = half.iter().flat_map(|line| line[cut..].to_vec()).collect::<Vec<_>>();
                (mask, self.weight(&half.concat()), (self.weight(&wall), open, wall))
            });
            if board.len() % 2 == 1 || near.0 <= far.0 {
                let key = [board[0].len() as u32, near.0, far.0, near.1[0], near.1[1], far.1[0], far.1[1]];
                blocks.entry(key).or_default().push((near.2, far.2, board));
            }
        }
        let mut places = BTreeMap::new();
        for (key, mut members) in blocks {
            members.sort();
            let columns = members.iter().filter(|member| member.0 == members[0].0).count() as u64;
            for (index, (_, _, board)) in (0..).zip(members) {
                places.insert(board.clone(), Place { key, row: index / columns, column: index % columns });
            }
        }
        places
    }

    fn layer(&mut self, sum: u64, boards: &[&Board]) -> Layer {
        let mut layer = Layer { boards: boards.len() as u64, ..Layer::empty(sum) };
        for board in boards {
            let large_tiles = self.large_tiles(board) as u32;
            *layer.boards_by_large_tiles.entry(large_tiles).or_default() += 1;
            if self.is_safe(sum, board) {
                layer.safe += 1;
                *layer.safe_by_large_tiles.entry(large_tiles).or_default() += 1;
            }
        }
        let mut blocks = BTreeMap::<Key, BTreeMap<(u64, u64), Vec<bool>>>::new();
        let by_place: BTreeMap<Place, Board> = self.places(boards).into_iter().map(|(b, p)| (p, b)).collect();
        for (place, board) in by_place {
            let word =
                blocks.entry(place.key).or_default().entry((place.row, place.column / 64)).or_default();
            word.push(self.is_safe(sum, &board));
        }
        let mut hashes = Vec::new();
        for (key, words) in blocks.iter().filter(|(_, words)| words.values().flatten().any(|&safe| safe)) {
            let mut bytes = key.map(u32::to_le_bytes).concat();
            if !words.values().flatten().all(|&safe| safe) {
                let number =
                    |bits: &Vec<bool>| bits.iter().rev().fold(0, |word, &bit| word * 2 + u64::from(bit));
                bytes.extend(words.values().flat_map(|bits| number(bits).to_le_bytes()));
            }
            hashes.extend(blake3::hash(&bytes).as_bytes());
        }
        Layer { digest: blake3::hash(&hashes).to_string(), ..layer }
    }
}

#[test]
fn layers_equal_those_of_a_plain_recursion() {
    for game in small_games() {
        let (solver, mut plain) = (Solver::new(game.clone()).unwrap(), Plain::new(&game));
        let all = plain.packed_boards();
        let mut mixed = 0;
        for layer in Layers::new(&solver).solve() {
            let boards: Vec<&Board> =
                all.iter().filter(|board| plain.is_in_layer(layer.sum, board)).collect();
            assert_eq!(layer, plain.layer(layer.sum, &boards), "{game:?}");
            mixed += usize::from(0 < layer.safe && layer.safe < layer.boards);
        }
        assert!(mixed > 0, "{game:?} tests too little");
    }
}

#[test]
fn single_boards_agree_with_the_plain_moves_forward_and_backward() {
    for game in small_games() {
        let (solver, mut plain) = (Solver::new(game.clone()).unwrap(), Plain::new(&game));
        let all = plain.packed_boards();
        let (mut places, mut boards) = (HashMap::new(), BTreeMap::new());
        for sum in game.sums() {
            let layer: Vec<&Board> = all.iter().filter(|board| plain.is_in_layer(sum, board)).collect();
            for (board, place) in plain.places(&layer) {
                places.insert((sum, board.clone()), place);
                boards.insert((sum, place), board);
            }
        }
        let mut expected = HashMap::<_, BTreeSet<Place>>::new();
        for (&(sum, place), board) in &boards {
            let (mut successors, mut reached) = (BTreeSet::new(), BTreeSet::new());
            solver.successors(sum, place, |sum, place| _ = successors.insert((sum, place)));
            for (tile, moves) in plain.turns(sum, board) {
                for after in moves {
                    let images = [after.iter().rev().cloned().collect(), after];
                    let listed = images.map(|image| Some((sum + tile, *places.get(&(sum + tile, image))?)));
                    let listed: Vec<_> = listed.into_iter().flatten().collect();
                    assert!(listed.is_empty() || listed.iter().any(|next| successors.contains(next)));
                    listed
                        .iter()
                        .for_each(|&next| _ = expected.entry((next, tile)).or_default().insert(place));
                    reached.extend(listed);
                }
            }
            assert!(successors.is_subset(&reached), "{game:?} {board:?}");
            let is_safe = solver.is_safe(sum, place, |sum, place| {
                assert!(successors.contains(&(sum, place)));
                plain.is_safe(sum, &boards[&(sum, place)])
            });
            assert_eq!(is_safe, plain.is_safe(sum, board), "{game:?} {board:?}");
        }
        for (&(sum, place), board) in &boards {
            for tile in [2, 4, 8] {
                let mut found = BTreeSet::new();
                solver.predecessors(sum, place, tile, |place| assert!(found.insert(place)));
                assert!(found.iter().all(|&place| boards.contains_key(&(sum - tile, place))));
                let expected = expected.remove(&((sum, place), tile)).unwrap_or_default();
                assert!(found.is_superset(&expected), "{game:?} {board:?} {tile}");
                assert!(plain.is_coarse || found == expected, "{game:?} {board:?} {tile}");
            }
        }
    }
}

/// The results in `tests/sweeps` hold the layers that the sweep wrote for these games.
#[test]
fn layers_equal_those_that_the_sweep_recorded() {
    let coarse = Game { large_tiles: LargeTiles::Coarse(16), ..Game::classic(3, 3, 512) };
    let square = Game { large_tiles: LargeTiles::Coarse(4), ..Game::classic(4, 4, 1024) };
    let square = Game { spawns: Spawns::Values(vec![2]), ..square };
    for (name, game) in
        [("3x3-coarse", coarse), ("4x4-coarse", square), ("2x4-exact", Game::classic(2, 4, 64))]
    {
        let path = format!("{}/tests/sweeps/{name}.json", env!("CARGO_MANIFEST_DIR"));
        let result: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let horizon =
            result["horizon"].as_u64().map(|sum| Horizon { sum, is_safe: result["past_horizon"] == "safe" });
        let solver = Solver::new(Game { horizon, ..game }).unwrap();
        let layers = Layers::new(&solver);
        let mut layers = layers.solve();
        for recorded in result["layers"].as_array().unwrap() {
            let layer = layers.next().unwrap();
            let found = serde_json::json!([layer.sum, layer.boards, layer.safe, layer.digest]);
            assert_eq!(
                found,
                serde_json::json!(["sum", "boards", "safe", "digest"].map(|key| &recorded[key]))
            );
        }
    }
}

#[test]
fn the_method_for_four_by_four_equals_that_for_any_game() {
    let horizon = |sum, is_safe| Some(Horizon { sum, is_safe });
    let pruned = |target| Game { is_pruned: true, ..Game::classic(4, 4, target) };
    for game in [
        pruned(8),
        Game { horizon: horizon(20, false), ..Game::classic(4, 4, 8) },
        Game { large_tiles: LargeTiles::Exact(8), horizon: horizon(32, false), ..pruned(16) },
        Game { spawns_on_border: true, horizon: horizon(28, false), ..pruned(16) },
        Game { loses_when_full: true, spawns: Spawns::Values(vec![2]), ..pruned(8) },
        Game { spawns: Spawns::Values(vec![4, 8, 32]), horizon: horizon(48, false), ..pruned(32) },
        Game { spawns: Spawns::Sequence(vec![2, 2, 4]), horizon: horizon(28, false), ..pruned(16) },
        Game {
            start: Start::Position(vec![8, 2]),
            spawns: Spawns::Values(vec![4]),
            horizon: horizon(30, false),
            ..pruned(16)
        },
    ] {
        let solver = Solver::new(game.clone()).unwrap();
        assert!(Layers::source_file(&solver).ends_with("four_by_four.rs"));
        let method = Layers::new(&solver);
        let sizes = Sizes::new(&solver);
        for sum in game.sums().flat_map(|sum| game.within_a_spawn(sum)) {
            assert_eq!(sizes.of(sum).bits, 8 * method.layout(sum).words() as u64, "{game:?} {sum}");
        }
        let layers = Vec::from_iter(method.solve());
        assert_eq!(layers, Vec::from_iter(Layers::for_any_game(&solver).solve()), "{game:?}");
        assert!(
            layers.iter().any(|layer| (1..layer.boards).contains(&layer.safe)),
            "{game:?} tests too little"
        );
    }
}

#[test]
fn a_board_is_described_with_its_wall_on_the_left() {
    let game = Game { large_tiles: LargeTiles::Coarse(8), ..Game::classic(2, 3, 64) };
    let place = Place { key: [3, 0b1, 0b11, 0, 2, 1, 1], row: 0, column: 1 };
    assert_eq!(Solver::new(game).unwrap().describe(38, place), "4 . . / X 2 . (the X's add up to 32)");
}

#[test]
fn equal_neighbours_are_counted_within_each_half() {
    let solver = Solver::new(Game::classic(4, 2, 16)).unwrap();
    let place = Place { key: [2, 0b1111, 0b0111, 0, 4, 0, 3], row: 0, column: 0 };
    assert_eq!(solver.describe(14, place), "2 2 / 2 2 / 2 . / 2 2");
    assert_eq!(solver.equal_neighbours(&place.key)([place.row, place.column]), [Some(4), Some(2)]);
}

#[test]
fn games_outside_the_limits_are_refused() {
    let classic = Game::classic(4, 4, 2048);
    for (game, cause) in [
        (Game::classic(6, 6, 64), "25 cells"),
        (Game::classic(4, 4, 48), "powers of two"),
        (Game::classic(4, 4, 1 << 16), "at most 15 tiles"),
        (Game { spawns: Spawns::Sequence(Vec::new()), ..classic.clone() }, "a tile to spawn"),
        (Game { start: Start::Opening(0), ..classic.clone() }, "at least one tile"),
        (Game { large_tiles: LargeTiles::Exact(4), ..classic.clone() }, "above the largest spawn"),
        (Game { large_tiles: LargeTiles::Exact(16), ..classic.clone() }, "at most 6 kinds"),
        (Game { large_tiles: LargeTiles::Coarse(64), any_player: true, ..classic }, "best player only"),
    ] {
        assert!(Solver::new(game).is_err_and(|why| why.contains(cause)), "{cause}");
    }
}
