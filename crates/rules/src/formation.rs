//! *Formations*: the endgames that strong players study, as the 2048EndgameTablebase project defines them.
//!
//! A formation is a game of its own. Its large tiles ([`Tile::LARGE`]) slide and never merge, and after each
//! move they must cover one of its *masks*. It is won by the target on one of its *goal cells*. Its table
//! holds what play reaches from its *seeds*, which are afterstates.

use crate::grid::Grid;
use crate::notation;
use crate::setting::Invalid;
use crate::setup::Setup;
use crate::shape::{Move, Shape};
use crate::symmetry::Symmetry;
use crate::text;
use crate::tile::Tile;

/// A set of cells, a bit for each.
pub type Cells = u32;

/// A code writes a large tile as `f`, which elsewhere is 32768.
const LARGE_IN_CODES: Tile = Tile::from_exponent(15);
/// For masks that no named formation has.
const USUAL_EXTRA_SPAWNS: u64 = 48;
const FREE_EXTRA_SPAWNS: u64 = 36;

struct Named {
    name: &'static str,
    masks: &'static str,
    goal_cells: &'static str,
    seeds: &'static str,
    /// About how many more 2s than the target needs may appear before the game counts as lost.
    extra_spawns: u64,
}

const fn named(name: &'static str, masks: &'static str, goal: &'static str, seeds: &'static str) -> Named {
    Named { name, masks, goal_cells: goal, seeds, extra_spawns: USUAL_EXTRA_SPAWNS }
}

/// Its goal cells are always written out. Where stored rules lack them, they are `any`: see [`as_stored`].
const L3: &str = "L3";
const BY_THE_SQUARE: &str = "(1,2) (1,3) (2,1) (3,1)";
const NAMED: [Named; 15] = [
    named(L3, "000000000fff0fff", "(1,1) (2,0)", "100000001fff2fff,000000012fff1fff"),
    named("442", "0000000000ffffff", "(2,1)", "1000000021ffffff,0000000112ffffff"),
    named(
        "t",
        "00000000f0fff0ff,0000f000f0ff00ff,f000f00000ff00ff",
        BY_THE_SQUARE,
        "10000000f1fff2ff,00000001f2fff1ff",
    ),
    named("LL", "0000000000ff00ff", BY_THE_SQUARE, "1000000021ff12ff,0000000112ff21ff"),
    Named {
        extra_spawns: 60,
        ..named("444", "000000000000ffff", "(2,1) (2,2)", "100000000000ffff,000000010000ffff")
    },
    named("4431", "00000000000f0fff", "(2,2)", "10000000121f2fff,00000001121f2fff"),
    named("4432", "00000000000f00ff", "(2,2)", "00001000121f21ff,00010000121f21ff"),
    named(
        "L3t",
        "000000000fff0fff,0000000f0fff0ff0,000f000f0ff00ff0",
        "(1,0) (1,1) (1,2) (1,3)",
        "100000001fff2fff,000000012fff1fff",
    ),
    named(
        "442t",
        "0000000000ffffff,00000000f0ff0fff,000000000ffff0ff,00000000ffff00ff,0000000f00fffff0,\
         0000000ff0ff0ff0,0000f00000ff0fff,0000f0000fff00ff,0000f00f00ff0ff0,0000f00f0fff00f0",
        "(1,1) (1,2) (2,0) (2,1)",
        "1000000021ffffff,0000000112ffffff",
    ),
    named("4421", "0000000000ff0fff", "(2,1)", "1000000012ff2fff,1000000121ff1fff"),
    named("4441", "0000000000000fff", "(2,2) (2,3) (3,0)", "0000100000001fff,0001000000001fff"),
    named("4442", "00000000000000ff", "(2,2) (2,3) (3,1)", "00001000000012ff,00010000000021ff"),
    named("4442f", "00000000000000ff", "(2,2) (2,3) (3,0) (3,1)", "00001000121f21ff,0001000012112fff"),
    named(
        "4442ff",
        "00000000000000ff",
        "(1,2) (1,3) (2,1) (2,2) (2,3) (3,1)",
        "0000100012ff21ff,000100001212ffff,00ff0012102100ff",
    ),
    named("4432f", "00000000000f00ff", "(2,2)", "00001000121f2fff,00010000121ff2ff"),
];
/// So many of those lend their seeds to a formation that is given by the same masks. The others share masks,
/// and stored tables of their masks were seeded by the mask alone.
const LENDING_SEEDS: usize = 7;
/// These have no mask. The number is that of the cells without a large tile.
const FREE: [&str; 5] = ["free8", "free9", "free10", "free11", "free12"];

#[derive(Clone, Debug, PartialEq)]
pub struct Formation {
    /// Its name, or else its masks.
    pub name: String,
    pub masks: Vec<Cells>,
    pub goal_cells: Cells,
    shape: Shape,
    seeds: Seeds,
    extra_spawns: u64,
    /// What the user chose, if it is not what the name implies.
    typed_goal_cells: Option<String>,
    typed_seeds: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
enum Seeds {
    Listed(Vec<Grid>),
    /// Every way to fill all cells but one with this many large tiles and 2s, moved once.
    Free(u32),
}

impl Formation {
    /// `typed` is the value of the rule `formation`.
    pub(crate) fn read(typed: &str, setup: &Setup, shape: Shape) -> Result<Self, Invalid> {
        let mut formation = Self::by_name_or_masks(typed, shape).map_err(Invalid::at("formation"))?;
        if let Some(typed) = &setup.goal_cells {
            let cells = read_cells(typed, shape).map_err(Invalid::at("goal-cells"))?;
            if cells & !formation.fixed_cells() == 0 {
                return Err(Invalid::at("goal-cells")("a large tile is always on each of them".into()));
            }
            formation.typed_goal_cells = (cells != formation.goal_cells).then(|| write_cells(cells, shape));
            formation.goal_cells = cells;
        }
        if let Some(typed) = &setup.seeds {
            let seeds = formation.read_seeds(typed).map_err(Invalid::at("seeds"))?;
            let (codes, seeds) = (text::join(seeds.iter().map(code), ","), Seeds::Listed(seeds));
            formation.typed_seeds = (seeds != formation.seeds).then_some(codes);
            formation.seeds = seeds;
        }
        Ok(formation)
    }

    fn by_name_or_masks(typed: &str, shape: Shape) -> Result<Self, String> {
        if text::items(typed).next().is_some_and(|first| is_meant_as_mask(first, shape)) {
            return Self::by_masks(typed, shape);
        }
        let names = Vec::from_iter(NAMED.iter().map(|named| named.name).chain(FREE));
        let lower_names = Vec::from_iter(names.iter().map(|name| name.to_lowercase()));
        let at =
            text::choose(typed, &Vec::from_iter(lower_names.iter().map(String::as_str))).map_err(|why| {
                format!(
                    "{why}\nFor a formation that has no name here, give its masks, in quotes: \"0xfff0fff\""
                )
            })?;
        if shape != Shape::CLASSIC {
            return Err(format!("{} is a formation of the 4x4 board, not of {shape}", names[at]));
        }
        let name = names[at].to_string();
        Ok(match NAMED.get(at) {
            Some(named) => {
                let goal_cells = read_cells(named.goal_cells, shape)?;
                let masked = Self::by_masks(named.masks, shape)?;
                let seeds = Seeds::Listed(masked.read_seeds(named.seeds)?);
                Self { name, goal_cells, seeds, extra_spawns: named.extra_spawns, ..masked }
            }
            None => {
                let seeds = Seeds::Free(8 - (at - NAMED.len()) as u32);
                Self { name, seeds, extra_spawns: FREE_EXTRA_SPAWNS, ..Self::of(vec![0], shape) }
            }
        })
    }

    /// The masks of a named formation bring its seeds and its horizon with them.
    fn by_masks(typed: &str, shape: Shape) -> Result<Self, String> {
        let mut masks = Vec::new();
        for item in text::items(typed) {
            let mask = read_position(item, Some(shape))?;
            if mask.sum() > 0 || mask.is_full() {
                return Err(format!("the mask `{item}` must be made of f and 0, and have a 0"));
            }
            masks.push(large_cells(&mask));
        }
        let mut formation = Self::of(masks, shape);
        let sorted = |masks: &str| std::collections::BTreeSet::from_iter(masks.split(',').map(String::from));
        let is_same = |named: &&Named| sorted(named.masks) == sorted(&formation.name);
        if let Some(named) = NAMED[..LENDING_SEEDS].iter().find(is_same).filter(|_| shape == Shape::CLASSIC) {
            formation.seeds = Seeds::Listed(formation.read_seeds(named.seeds)?);
            formation.extra_spawns = named.extra_spawns;
        }
        Ok(formation)
    }

    /// Seeded by its first mask alone.
    fn of(masks: Vec<Cells>, shape: Shape) -> Self {
        let grids = Vec::from_iter(masks.iter().map(|&mask| large_tiles_on(mask, shape)));
        Self {
            name: text::join(grids.iter().map(code), ","),
            masks,
            goal_cells: all_cells(shape),
            shape,
            seeds: Seeds::Listed(grids[..1].to_vec()),
            extra_spawns: USUAL_EXTRA_SPAWNS,
            typed_goal_cells: None,
            typed_seeds: None,
        }
    }

    fn read_seeds(&self, typed: &str) -> Result<Vec<Grid>, String> {
        // TOML and Python turn a code that is not in quotes into a decimal number, which has no large tile.
        if let Some(number) =
            text::items(typed).find(|code| code.len() != self.shape.cells() && code.parse::<u64>().is_ok())
        {
            return Err(format!(
                "{number} is no code of a {} board. Put codes in quotes, as in \"0x12fff1fff\"",
                self.shape
            ));
        }
        let seeds: Vec<Grid> =
            text::items(typed).map(|code| read_position(code, Some(self.shape))).collect::<Result<_, _>>()?;
        let large_tiles = |seed: &Grid| large_cells(seed).count_ones();
        let first = seeds.first().ok_or("give one code or more, such as 100000001fff2fff")?;
        match seeds.iter().find(|seed| !self.fits(seed) || large_tiles(seed) != large_tiles(first)) {
            Some(seed) if self.fits(seed) => {
                Err(format!("`{}` has more or fewer large tiles than the first", code(seed)))
            }
            Some(seed) => Err(format!("the large tiles of `{}` cover none of the masks", code(seed))),
            None => Ok(seeds),
        }
    }

    pub(crate) fn write(&self, setup: Setup) -> Setup {
        let of_l3 = || (self.name == L3).then(|| write_cells(self.goal_cells, self.shape));
        let goal_cells = self.typed_goal_cells.clone().or_else(of_l3);
        Setup { formation: Some(self.name.clone()), goal_cells, seeds: self.typed_seeds.clone(), ..setup }
    }

    /// Whether the large tiles cover one of the masks.
    pub fn fits(&self, grid: &Grid) -> bool {
        let large = large_cells(grid);
        self.masks.iter().any(|mask| mask & !large == 0)
    }

    /// Refuses a position that has too few large tiles, as a board from a real game does.
    pub(crate) fn read_start(&self, typed: &str) -> Result<Grid, String> {
        let grid = read_position(typed, Some(self.shape))?;
        let needed = match self.seeds {
            Seeds::Free(_) => 1,
            Seeds::Listed(_) => self.masks.iter().map(|mask| mask.count_ones()).min().unwrap_or(0),
        };
        match large_cells(&grid).count_ones() {
            found if found < needed => Err(format!(
                "it has {found} large tiles, too few for the formation {}. Write each of them as x, or as f in a code",
                self.name
            )),
            _ => Ok(grid),
        }
    }

    pub(crate) fn is_won(&self, grid: &Grid, target: Tile) -> bool {
        members(self.goal_cells).any(|cell| grid.get(cell) == Some(target)) && self.fits(grid)
    }

    /// The cells that hold a large tile under every mask.
    pub fn fixed_cells(&self) -> Cells {
        self.masks.iter().fold(Cells::MAX, |common, mask| common & mask)
    }

    /// The tile sum at which a game that has not won is lost, unless the rule `horizon` sets another.
    pub(crate) fn usual_horizon(&self, target: Tile) -> u64 {
        target.value() + self.first_seed().sum() + 2 * self.extra_spawns - 4
    }

    pub(crate) fn is_kept_by(&self, symmetry: Symmetry) -> bool {
        let image =
            |cells| members(cells).fold(0, |image, cell| image | 1 << symmetry.cell(self.shape, cell));
        image(self.goal_cells) == self.goal_cells
            && self.masks.iter().all(|&mask| self.masks.contains(&image(mask)))
    }

    pub(crate) fn first_seed(&self) -> Grid {
        self.seeds().next().expect("a formation has a seed")
    }

    pub(crate) fn seeds(&self) -> Box<dyn Iterator<Item = Grid> + '_> {
        let (shape, two) = (self.shape, Tile::from_exponent(1));
        let large_tiles = match &self.seeds {
            Seeds::Listed(seeds) => return Box::new(seeds.iter().copied()),
            Seeds::Free(large_tiles) => *large_tiles,
        };
        let placings = (0..=all_cells(shape)).rev().filter(move |large| large.count_ones() == large_tiles);
        Box::new(placings.flat_map(move |large| {
            let full =
                Grid::from_fn(shape, |cell| Some(if large >> cell & 1 == 1 { Tile::LARGE } else { two }));
            let states = members(all_cells(shape) & !large).map(move |gap| full.with(gap, None));
            states.flat_map(|state| Move::ALL.into_iter().filter_map(move |towards| state.slide(towards)))
        }))
    }
}

/// Rules that were read from a run or a saved game, as they were meant. Earlier versions let L3 win on any cell.
pub fn as_stored(setup: Setup) -> Setup {
    let is_early_l3 = setup.formation.as_deref() == Some(L3) && setup.goal_cells.is_none();
    if is_early_l3 { Setup { goal_cells: Some("any".into()), ..setup } } else { setup }
}

/// Names such as `4442f` are codes only by their letters.
fn is_meant_as_mask(word: &str, shape: Shape) -> bool {
    let is_whole_code = word.len() >= shape.cells() && word.chars().all(|digit| digit.is_ascii_hexdigit());
    let has_only_mask_digits = word.chars().all(|digit| "0fF".contains(digit));
    notation::is_hexadecimal(word) || word.contains(['f', 'F']) && (is_whole_code || has_only_mask_digits)
}

/// The cells of a set, ascending.
pub fn members(cells: Cells) -> impl Iterator<Item = usize> {
    (0..Cells::BITS as usize).filter(move |cell| cells >> cell & 1 == 1)
}

pub fn large_cells(grid: &Grid) -> Cells {
    let cells = (0..grid.shape().cells()).filter(|&cell| grid.get(cell) == Some(Tile::LARGE));
    cells.fold(0, |large, cell| large | 1 << cell)
}

fn all_cells(shape: Shape) -> Cells {
    (1 << shape.cells()) - 1
}

fn large_tiles_on(cells: Cells, shape: Shape) -> Grid {
    Grid::from_fn(shape, |cell| (cells >> cell & 1 == 1).then_some(Tile::LARGE))
}

/// Reads a position in which `f` in a code, `x` in a grid and every tile from 32768 up are large tiles.
pub fn read_position(typed: &str, board: Option<Shape>) -> Result<Grid, String> {
    let words = typed.split_inclusive(|letter: char| !letter.is_alphanumeric()).map(|piece| {
        match piece.strip_prefix(['x', 'X']).filter(|rest| !rest.starts_with(char::is_alphanumeric)) {
            Some(rest) => format!("{LARGE_IN_CODES}{rest}"),
            None => piece.into(),
        }
    });
    let grid = notation::parse(&words.collect::<String>(), board)?;
    let read = |tile| if tile >= LARGE_IN_CODES { Tile::LARGE } else { tile };
    Ok(Grid::from_fn(grid.shape(), |cell| grid.get(cell).map(read)))
}

fn code(grid: &Grid) -> String {
    let digit = |cell| grid.get(cell).map_or(0, |tile| tile.min(LARGE_IN_CODES).exponent());
    (0..grid.shape().cells()).map(|cell| format!("{:x}", digit(cell))).collect()
}

/// Reads `any`, or pairs of a row and a column, however they are set apart.
fn read_cells(typed: &str, shape: Shape) -> Result<Cells, String> {
    if typed.trim().eq_ignore_ascii_case("any") {
        return Ok(all_cells(shape));
    }
    let words = typed.split(|letter| " \t,;:/()[]".contains(letter)).filter(|word| !word.is_empty());
    let numbers = words.map(str::parse).collect::<Result<Vec<usize>, _>>().unwrap_or_default();
    let (pairs @ [_, ..], []) = numbers.as_chunks::<2>() else {
        return Err(format!("`{typed}`: give any, or a row and a column for each cell, as in (2,1),(2,2)"));
    };
    pairs.iter().try_fold(0, |cells, &[row, column]| match row < shape.rows() && column < shape.columns() {
        true => Ok(cells | 1 << (row * shape.columns() + column)),
        false => {
            Err(format!("({row},{column}) is not on a {shape} board, whose rows and columns count from 0"))
        }
    })
}

fn write_cells(cells: Cells, shape: Shape) -> String {
    let pair = |cell| format!("({},{})", cell / shape.columns(), cell % shape.columns());
    if cells == all_cells(shape) { "any".into() } else { text::join(members(cells).map(pair), ",") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rules;
    use crate::setting::Settings;

    fn rules(settings: &[(&str, &str)]) -> Result<Rules, String> {
        let mut setup = Setup { target: Some(256), ..Setup::default() };
        settings.iter().for_each(|(key, text)| setup.set(key, text).unwrap());
        setup.validate().map_err(|invalid| invalid.to_string())
    }

    #[test]
    fn every_name_has_its_horizon_and_its_symmetries_and_reads_back() {
        for (name, horizon, symmetries) in [
            ("l3", 356, 1),
            ("442", 356, 1),
            ("T", 356, 1),
            ("LL", 362, 2),
            ("444", 374, 2),
            ("4431", 362, 1),
            ("4432", 364, 2),
            ("L3t", 356, 1),
            ("442t", 356, 1),
            ("4421", 360, 1),
            ("4441", 352, 1),
            ("4442", 356, 1),
            ("4442f", 364, 1),
            ("4442ff", 362, 1),
            ("4432f", 362, 2),
            ("free8", 338, 8),
            ("free12", 346, 8),
        ] {
            let rules = rules(&[("formation", name)]).unwrap();
            assert_eq!(
                (rules.region.horizon, rules.symmetries().len()),
                (Some(horizon), symmetries),
                "{name}"
            );
            assert_eq!(rules.setup().validate().unwrap(), rules);
        }
    }

    #[test]
    fn large_tiles_never_merge_and_must_cover_a_mask() {
        let rules = rules(&[("formation", "442")]).unwrap();
        let state = rules.read_position(". 2 . . / 2 . . . / 128 128 x X / x x x x").unwrap();
        assert_eq!(rules.read_position("0100100077ffffff"), Ok(state));
        let replies = rules.replies(&state, 0);
        let found = Vec::from_iter(replies.iter().map(|(to, after, _)| (*to, rules.is_won(after))));
        assert_eq!(found, [(Move::Right, true), (Move::Down, false)]);
        assert_eq!(replies[0].1.to_string(), ". . . 2 / . . . 2 / . 256 x x / x x x x");
        assert!(!rules.is_won(&rules.read_position("0000000080ffffff").unwrap()));
    }

    #[test]
    fn stored_rules_keep_their_meaning() {
        let off_the_goal = read_position(". . . 256 / . . . . / . x x x / . x x x", None).unwrap();
        let today = rules(&[("formation", "L3")]).unwrap();
        assert!(!today.is_won(&off_the_goal));
        assert_eq!(as_stored(today.setup()).validate().unwrap(), today);
        let earlier = as_stored(Setup { goal_cells: None, ..today.setup() });
        assert!(earlier.validate().unwrap().is_won(&off_the_goal));
        let masks_of_4421 = rules(&[("formation", "0xff0fff")]).unwrap();
        assert_eq!(masks_of_4421.first_seed().unwrap().sum(), 0);
    }

    #[test]
    fn masks_and_goal_cells_spell_out_a_named_formation() {
        let named = rules(&[("formation", "444")]).unwrap();
        for (mask, cells) in [
            ("0x000000000000FFFF", "(2,1) (2,2)"),
            ("0xffff", "2,2;2,1"),
            ("000000000000ffff", "[[2,1],[2,2]]"),
        ] {
            let spelled = rules(&[("formation", mask), ("goal-cells", cells)]).unwrap();
            let parts = |rules: &Rules| {
                let Formation { masks, goal_cells, seeds, .. } = rules.formation.clone().unwrap();
                (masks, goal_cells, seeds, rules.region.horizon)
            };
            assert_eq!(parts(&spelled), parts(&named));
            assert_eq!(spelled.setup().validate().unwrap(), spelled);
        }
    }

    #[test]
    fn what_makes_no_formation_is_refused() {
        for (settings, message) in [
            (&[("formation", "L4")][..], "formation: "),
            (&[("formation", "4441f")], "`4441f` is not one of l3, 442"),
            (&[("formation", "fff0fff")], "put 0x before"),
            (&[("formation", "268374015")], "in quotes"),
            (&[("formation", "L3"), ("seeds", "5100216319")], "in quotes"),
            (&[("formation", "L3"), ("board", "3x3")], "of the 4x4 board"),
            (&[("formation", "100000000fff0fff")], "made of f and 0"),
            (&[("formation", "L3"), ("goal-cells", "2,4")], "count from 0"),
            (&[("formation", "L3"), ("goal-cells", "2")], "a row and a column"),
            (&[("formation", "L3"), ("goal-cells", "3,3")], "always on each"),
            (&[("formation", "L3"), ("seeds", "1000000000ff0fff")], "none of the masks"),
            (&[("formation", "L3"), ("seeds", "121212121fff2fff")], "no cell for a spawn"),
            (&[("formation", "L3"), ("from", "100000001fff2fff"), ("keep", "64")], "keep: "),
            (&[("formation", "L3"), ("target", "4")], "above every spawn"),
            (&[("formation", "L3"), ("target", "32768")], "at most 16384"),
            (&[("goal-cells", "2,1")], "needs a formation"),
            (&[("keep", "64")], "--from"),
        ] {
            let error = rules(settings).unwrap_err();
            assert!(error.contains(message), "{settings:?}: {error}");
        }
    }
}
