//! For tests: the verdict by plain recursion, and seeded random rules to try it on.

use std::collections::HashMap;

use fastrand::Rng;

use super::{Grid, Move, Player, Rules, Setup, Shape, Tile, text};

pub struct PlainSolver<'a> {
    rules: &'a Rules,
    known: HashMap<(Grid, usize), bool>,
}

impl<'a> PlainSolver<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self { rules, known: HashMap::new() }
    }

    pub fn always_wins(&mut self) -> bool {
        match self.rules.from {
            Some(position) => self.state_wins(&position, 0),
            None => self.opening_wins(&Grid::empty(self.rules.shape), self.rules.start_tiles),
        }
    }

    /// Spawns one tile at a time, to stay independent of the engines' list of openings.
    fn opening_wins(&mut self, grid: &Grid, missing: usize) -> bool {
        if missing == 0 {
            return self.state_wins(grid, 0);
        }
        self.rules.spawns(grid, grid.sum()).all(|next| self.opening_wins(&next, missing - 1))
    }

    fn state_wins(&mut self, state: &Grid, phase: usize) -> bool {
        if self.rules.is_won(state) {
            return true;
        }
        let replies = self.rules.replies(state, phase);
        let must_all_win = self.rules.player == Player::Any;
        let mut outcomes = replies.iter().map(|(_, after, next)| self.is_safe(after, *next));
        if must_all_win {
            !replies.is_empty() && outcomes.all(|safe| safe)
        } else {
            outcomes.any(|safe| safe)
        }
    }

    pub fn is_safe(&mut self, afterstate: &Grid, phase: usize) -> bool {
        if let Some(&safe) = self.known.get(&(*afterstate, phase)) {
            return safe;
        }
        let safe = self.rules.is_won(afterstate)
            || self.rules.spawns(afterstate, afterstate.sum()).all(|state| self.state_wins(&state, phase));
        self.known.insert((*afterstate, phase), safe);
        safe
    }
}

/// Small rules that vary every option, with targets near what the board allows.
pub fn random_rules(random: &mut Rng) -> Rules {
    loop {
        let mut pick = |options: &[&str]| Some(options[random.usize(..options.len())].to_string());
        let mut setup = Setup {
            board: pick(&["1x2", "1x4", "5x1", "1x7", "2x2", "2x3", "3x2", "2x4", "4x2", "3x3", "3x3"]),
            spawn: pick(&["2", "4", "2:9,4:1", "2:9,4:1", "2,8", "2,4,8", "4,8", "2:1,4:0"]),
            spawn_sequence: pick(&["2,4", "4,2,2", "2,2,8", "4"]),
            spawn_cells: pick(&["any", "border"]),
            loss: pick(&["no-move", "no-move", "board-full"]),
            player: pick(&["best", "best", "any"]),
            ..Setup::default()
        };
        let shape: Shape = setup.board.as_ref().unwrap().parse().unwrap();
        setup.target = Some(1 << random.u32(2..=(shape.cells() as u32 / 2 + 2).min(5)));
        setup.start_tiles = Some(random.u64(1..=4));
        if random.u8(..4) == 0 {
            setup.spawn = None;
        } else {
            setup.spawn_sequence = None;
        }
        if random.u8(..5) == 0 {
            let keys = (0..random.usize(1..=5)).map(|_| Move::ALL[random.usize(..4)]);
            setup.player = Some(text::join(keys, ","));
        }
        if random.u8(..3) == 0 {
            setup.from = Some(random_grid(random, shape, 4).to_string());
        }
        if let Ok(rules) = setup.validate() {
            return rules;
        }
    }
}

pub fn random_grid(random: &mut Rng, shape: Shape, largest_exponent: u8) -> Grid {
    (0..shape.cells()).fold(Grid::empty(shape), |grid, cell| {
        let tile = Tile::from_exponent(random.u8(1..=largest_exponent));
        grid.with(cell, (random.u8(..3) > 0).then_some(tile))
    })
}
