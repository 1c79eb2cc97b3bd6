//! Rules to test on. The tests of `src/moves` use them too.

use fastrand::Rng;
use rules::plain_solver::{random_grid, random_rules};
use rules::setting::Settings;
use rules::{Grid, Move, Player, Rules, Setup, Shape, Tile, text};

pub fn rules_of(settings: &[(&str, &str)]) -> Rules {
    let mut setup = Setup::default();
    settings.iter().for_each(|(key, text)| setup.set(key, text).unwrap());
    setup.validate().unwrap()
}

pub fn classic(board: &str, target: u64) -> Rules {
    rules_of(&[("board", board), ("target", &target.to_string())])
}

/// For the best player or a list of keys.
pub fn tiny_rules(random: &mut Rng, most_cells: usize) -> Rules {
    let rules = std::iter::repeat_with(|| random_rules(random))
        .find(|rules| rules.shape.cells() <= most_cells)
        .unwrap();
    if rules.player == Player::Any { rules.with_player(Player::Best) } else { rules }
}

/// The same rules from a random position, with tiles to keep, a horizon, or both.
pub fn restricted(random: &mut Rng, rules: &Rules) -> Rules {
    loop {
        let (from, kind) = (random_grid(random, rules.shape, rules.target.exponent() - 2), random.u8(..3));
        let setup = Setup {
            from: Some(from.to_string()),
            keep: (kind != 0).then(|| from.largest().map_or(2, Tile::value) >> random.u8(..2)),
            horizon: (kind != 1).then(|| from.sum() + random.u64(..2 * rules.target.value())),
            ..rules.setup()
        };
        if let Ok(rules) = setup.validate() {
            return rules;
        }
    }
}

/// The same rules in a formation with one or two masks of this many cells, and a seed with one more large tile.
pub fn in_formation(random: &mut Rng, rules: &Rules, cells: usize) -> Option<Rules> {
    let shape: Shape = rules.shape;
    let code = |cells: &[usize]| {
        String::from_iter((0..shape.cells()).map(|at| if cells.contains(&at) { 'f' } else { '0' }))
    };
    let chosen = Vec::from_iter(
        (0..=cells).map(|_| [0, shape.cells() - 1, random.usize(..shape.cells())][random.usize(..3)]),
    );
    let masks = [code(&chosen[1..]), code(&chosen[..cells])];
    let goal = format!("{},{}", random.usize(..shape.rows()), random.usize(..shape.columns()));
    let setup = Setup {
        formation: Some(text::join(&masks[..random.usize(1..=2)], ",")),
        seeds: random.bool().then(|| code(&chosen)),
        goal_cells: random.bool().then_some(goal),
        horizon: Some((2 * rules.target.value() + random.u64(..16)).min(32768)),
        from: None,
        ..rules.setup()
    };
    setup.validate().ok()
}

/// The score of a move, merge by merge.
pub fn merged(state: &Grid, towards: Move) -> u64 {
    let of_line = |line| {
        let tiles = Vec::from_iter(state.line(towards, line));
        let runs = tiles.chunk_by(Tile::eq).filter(|same| same[0] != Tile::LARGE);
        runs.map(|same| same.len() as u64 / 2 * 2 * same[0].value()).sum::<u64>()
    };
    (0..state.shape().lines(towards).0).map(of_line).sum()
}

/// The least of a board's symmetries, by reflecting it cell by cell.
pub fn least_image(grid: &Grid) -> Grid {
    let (shape, side) = (grid.shape(), grid.shape().columns());
    let transposed = (shape.rows() == side)
        .then(|| Grid::from_fn(shape, |cell| grid.get(cell % side * side + cell / side)));
    let turns =
        [*grid].into_iter().chain(transposed).flat_map(|grid| [grid, grid.flipped(rules::Move::Left)]);
    turns.flat_map(|grid| [grid, grid.flipped(rules::Move::Up)]).min().unwrap()
}
