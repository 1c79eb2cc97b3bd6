//! The rules of 2048, written again for checking certificates.
//!
//! A board is a plain array, and a move walks it cell by cell. The rules in a header are read strictly:
//! only the spelling that `docs/formats.md` gives is accepted.

use serde::{Deserialize, Serialize};

const KEYS: [&str; 4] = ["left", "right", "up", "down"];

/// Each cell's exponent, 0 when empty, row by row from the top left.
pub type Board = [u8; 25];

/// The rules as the certificate's header spells them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Rules {
    pub board: String,
    pub target: u64,
    pub spawn: Option<String>,
    pub spawn_sequence: Option<String>,
    pub spawn_cells: String,
    pub start_tiles: usize,
    pub loss: String,
    pub from: Option<String>,
    pub player: String,
}

pub enum Player {
    /// Picks the best move.
    Best,
    /// May make any legal move.
    Any,
    /// Presses these keys in turn, again and again.
    Keys(Vec<usize>),
}

/// Rules that are known to be valid. Tiles are exponents here: 3 is the tile 8.
pub struct Game {
    pub player: Player,
    pub from: Option<Board>,
    columns: usize,
    cells: usize,
    target: u8,
    /// The tiles that can spawn. If `is_sequence`, they come in this order.
    values: Vec<u8>,
    is_sequence: bool,
    spawn_cells: Vec<usize>,
    loses_when_full: bool,
    /// For each key, the rows or columns that it slides. Each lists its cells from the wall moved towards.
    lines: [Vec<Vec<usize>>; 4],
    /// For each way to mirror or turn the board, each cell and each exponent: what that tile adds to the
    /// number of the mirrored board.
    images: Vec<[[u128; 32]; 25]>,
}

impl Game {
    pub fn new(rules: &Rules) -> Result<Self, String> {
        let sides = rules.board.split_once('x').and_then(|(a, b)| Some((a.parse().ok()?, b.parse().ok()?)));
        let (rows, columns): (usize, usize) = sides.unwrap_or((0, 0));
        let cells = rows.saturating_mul(columns);
        if !(2..=25).contains(&cells) || rules.board != format!("{rows}x{columns}") {
            return Err(format!("{:?} is not a board of 2 to 25 cells", rules.board));
        }
        let is_border = |&cell: &usize| {
            [0, rows - 1].contains(&(cell / columns)) || [0, columns - 1].contains(&(cell % columns))
        };
        let is_anywhere = place_of(&rules.spawn_cells, &["border", "any"])? == 1;
        let spawn_cells: Vec<usize> = (0..cells).filter(|cell| is_anywhere || is_border(cell)).collect();
        if !(1..=spawn_cells.len()).contains(&rules.start_tiles) {
            return Err(format!("an opening cannot have {} tiles", rules.start_tiles));
        }
        let player = match rules.player.as_str() {
            "best" => Player::Best,
            "any" => Player::Any,
            keys => Player::Keys(keys.split(',').map(|key| place_of(key, &KEYS)).collect::<Result<_, _>>()?),
        };

        let across = (0..rows).map(|row| (0..columns).map(|column| row * columns + column).collect());
        let along = (0..columns).map(|column| (0..rows).map(|row| row * columns + column).collect());
        let (left, up): (Vec<Vec<usize>>, Vec<Vec<usize>>) = (across.collect(), along.collect());
        let back =
            |lines: &[Vec<usize>]| lines.iter().map(|line| line.iter().rev().copied().collect()).collect();
        let image = |symmetry: usize| {
            let mut table = [[0; 32]; 25];
            for (cell, numbers) in table.iter_mut().enumerate().take(cells) {
                let row = if symmetry & 1 == 0 { cell / columns } else { rows - 1 - cell / columns };
                let column = if symmetry & 2 == 0 { cell % columns } else { columns - 1 - cell % columns };
                let moved = if symmetry & 4 == 0 { row * columns + column } else { column * columns + row };
                *numbers = std::array::from_fn(|exponent| (exponent as u128) << (5 * moved));
            }
            table
        };
        // A list of keys names directions, so under it a board and its mirror image differ.
        let symmetries = match player {
            Player::Keys(_) => 1,
            _ if rows == columns => 8,
            _ => 4,
        };

        let game = Self {
            from: rules.from.as_ref().map(|text| position(text, rows, columns)).transpose()?,
            columns,
            cells,
            target: exponent(&rules.target.to_string())?,
            values: match (&rules.spawn, &rules.spawn_sequence) {
                (Some(weights), None) => weights.split(',').map(weighted).collect::<Result<_, _>>()?,
                (None, Some(sequence)) => sequence.split(',').map(exponent).collect::<Result<_, _>>()?,
                _ => return Err("they need one of spawn and spawn-sequence".into()),
            },
            is_sequence: rules.spawn.is_none(),
            spawn_cells,
            loses_when_full: place_of(&rules.loss, &["no-move", "board-full"])? == 1,
            lines: [left.clone(), back(&left), up.clone(), back(&up)],
            images: (0..symmetries).map(image).collect(),
            player,
        };
        match game.from.as_ref().map(sum) {
            Some(sum) if sum == 0 || game.values_at(sum).is_empty() => {
                Err(format!("no game has a position whose tiles add up to {sum}"))
            }
            _ => Ok(game),
        }
    }

    pub fn is_won(&self, board: &Board) -> bool {
        board.iter().fold(0, |largest, &tile| tile.max(largest)) >= self.target
    }

    /// For each key that the player may press: the board that it gives, and the next place in the list
    /// of keys. `phase` is the current place.
    pub fn moves(&self, state: &Board, phase: usize) -> [Option<(Board, usize)>; 4] {
        let mut moves = [None; 4];
        if self.loses_when_full && !state[..self.cells].contains(&0) {
            return moves;
        }
        let Player::Keys(keys) = &self.player else {
            return [0, 1, 2, 3].map(|key| Some((self.slide(state, key)?, 0)));
        };
        for place in (phase..phase + keys.len()).map(|place| place % keys.len()) {
            if let Some(afterstate) = self.slide(state, keys[place]) {
                moves[keys[place]] = Some((afterstate, (place + 1) % keys.len()));
                break;
            }
        }
        moves
    }

    /// The board after pressing a key, or `None` if nothing moves.
    fn slide(&self, state: &Board, key: usize) -> Option<Board> {
        let mut after = Board::default();
        for line in &self.lines[key] {
            // `unmerged` is the last tile placed, or 0 if that has already merged.
            let (mut placed, mut unmerged) = (0, 0);
            for tile in line.iter().map(|&cell| state[cell]).filter(|&tile| tile != 0) {
                let merges = tile == unmerged;
                placed += usize::from(!merges);
                after[line[placed - 1]] = tile + u8::from(merges);
                unmerged = if merges { 0 } else { tile };
            }
        }
        (after != *state).then_some(after)
    }

    /// Every legal spawn as a cell and an exponent, by cell and then in the order of the rules' values.
    pub fn spawns(&self, board: &Board, sum: u64) -> Vec<(usize, u8)> {
        let (values, mut spawns) = (self.values_at(sum), Vec::with_capacity(32));
        for &cell in self.spawn_cells.iter().filter(|&&cell| board[cell] == 0) {
            spawns.extend(values.iter().map(|&exponent| (cell, exponent)));
        }
        spawns
    }

    /// The tiles that can spawn on a board with this sum. In a sequence, the sum tells whose turn it is.
    fn values_at(&self, sum: u64) -> &[u8] {
        if !self.is_sequence {
            return &self.values;
        }
        let spawned =
            |count: usize| self.values[..count].iter().map(|&exponent| 1u64 << exponent).sum::<u64>();
        let rest = sum % spawned(self.values.len());
        (0..self.values.len()).find(|&count| spawned(count) == rest).map_or(&[], |at| &self.values[at..=at])
    }

    /// The board as a number in base 32, with one digit for each cell. With `by_symmetry`, it is the
    /// least such number among the board's mirror images, so that they all get the same one.
    pub fn number(&self, board: &Board, by_symmetry: bool) -> u128 {
        let number = |image: &[[u128; 32]; 25]| {
            let tiles = board[..self.cells].iter().zip(image);
            tiles.fold(0, |number, (&exponent, numbers)| number | numbers[usize::from(exponent & 31)])
        };
        self.images.iter().take(if by_symmetry { 8 } else { 1 }).map(number).fold(u128::MAX, u128::min)
    }

    pub fn show(&self, board: &Board) -> String {
        let face = |&tile: &u8| if tile == 0 { ".".into() } else { (1u64 << tile).to_string() };
        let row = |row: &[u8]| row.iter().map(face).collect::<Vec<String>>().join(" ");
        board[..self.cells].chunks(self.columns).map(row).collect::<Vec<_>>().join(" / ")
    }
}

/// The board that has this number.
pub fn board(number: u128) -> Board {
    std::array::from_fn(|cell| (number >> (5 * cell)) as u8 & 31)
}

pub fn sum(board: &Board) -> u64 {
    board.iter().filter(|&&tile| tile != 0).map(|&tile| 1 << tile).sum()
}

fn place_of(word: &str, words: &[&str]) -> Result<usize, String> {
    words.iter().position(|&each| each == word).ok_or_else(|| format!("{word:?} is not one of {words:?}"))
}

fn exponent(face: &str) -> Result<u8, String> {
    let found = (1..=26).find(|exponent| (1u64 << exponent).to_string() == face);
    found.ok_or_else(|| format!("{face:?} is not a tile from 2 to 2^26"))
}

fn weighted(item: &str) -> Result<u8, String> {
    let (face, weight) = item.split_once(':').unwrap_or((item, "1"));
    match weight.parse::<serde_json::Number>().ok().and_then(|number| number.as_f64()) {
        Some(weight) if weight > 0.0 && weight <= 1.0 => exponent(face),
        _ => Err(format!("{weight:?} is not a weight above 0 and up to 1")),
    }
}

fn position(text: &str, rows: usize, columns: usize) -> Result<Board, String> {
    let faces: Vec<Vec<&str>> = text.split(" / ").map(|row| row.split(' ').collect()).collect();
    if faces.len() != rows || faces.iter().any(|row| row.len() != columns) {
        return Err(format!("{text:?} is not a position on this board"));
    }
    let mut board = Board::default();
    for (cell, &face) in faces.concat().iter().enumerate() {
        board[cell] = if face == "." { 0 } else { exponent(face)? };
    }
    Ok(board)
}
