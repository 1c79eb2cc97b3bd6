//! A second solver of the exact and the coarse game, which shares no code with the sweep.
//!
//! An *afterstate* is a board after a move and before the spawn. It is *safe* if, after every spawn,
//! the player has a move that wins or gives a safe afterstate. A *layer* is the afterstates with one
//! tile sum. Spawns raise the sum, so each layer follows from those above it. `docs/four-by-four.md`
//! defines the coarse game.
//!
//! [`Solver::is_safe`] applies that definition to one board, and asks its caller about the layers
//! above. The sweep's audit calls it for a sample. [`Layers`] decides every board: with
//! [`crate::four_by_four`] where that takes the game, and otherwise in the same way.

mod backward;
mod game;
mod layers;
mod moves;
mod numbering;

use std::ops::Range;

use game::Material;
pub use game::{Game, Horizon, LargeTiles, Spawns, Start};
pub use layers::{FewSafe, Layer, Layers, Layout, SafeBoards, Size, Sizes, Strike};
use moves::{Board, Frame, Slider, Turned, Turner, code_at, has_code, occupied};
use numbering::{Half, Numbering, Weight, contents};
pub use numbering::{Key, Place};

pub struct Solver {
    game: Game,
    /// The smallest tile, which has the code 1.
    unit: u64,
    /// The weight of each code from 1 up that a layer's boards can hold.
    tile_weights: Vec<Weight>,
    frames: Vec<FrameRules>,
    slider: Slider,
    numbering: Numbering,
}

struct FrameRules {
    frame: Frame,
    turner: Turner,
    /// The lowest bit of each cell in which a tile may spawn.
    spawn_cells: Board,
}

/// What is known of the afterstate that a move gives.
enum AfterMove {
    /// The rules alone say whether it is safe.
    Settled(bool),
    InLayer(Place),
}

impl Solver {
    /// Fails with the reason if the game is not one that the solver takes.
    pub fn new(game: Game) -> Result<Self, String> {
        game.validate()?;
        let (unit, large) = (game.unit(), game.least_large());
        let largest = if game.is_coarse() { large } else { game.target / 2 };
        let tile_weights: Vec<Weight> = (unit.ilog2()..=largest.ilog2())
            .map(|exponent| match exponent.checked_sub(large.ilog2()) {
                Some(kind) => numbering::weight(Material(1 << (5 * kind)), 0),
                None => numbering::weight(Material(0), 1 << (exponent - unit.ilog2())),
            })
            .collect();

        let upright = Frame { lines: game.rows, length: game.columns };
        let mut frames = vec![upright, upright.turned(2)];
        frames.retain(|frame| frame.length > 1);
        frames.dedup();
        let longest = frames.iter().map(|frame| frame.lines.div_ceil(2) * frame.length.div_ceil(2)).max();
        // A move is also examined when its spawn has taken the board past the top layer.
        let reach = game.ceiling() + game.spawn_values().iter().max().unwrap_or(&0);
        let can_occur = |weight| u64::from(weight as u32) * unit < reach;
        let numbering = Numbering::new(&tile_weights, longest.unwrap_or(0), can_occur);

        let frames = frames.into_iter().map(|frame| {
            let cells = (0..frame.cells()).filter(|&cell| !game.spawns_on_border || frame.is_border(cell));
            let spawn_cells = cells.map(|cell| moves::with_code(1, cell)).sum();
            FrameRules { frame, turner: Turner::new(frame), spawn_cells }
        });
        let slider = Slider::new(game.is_coarse().then_some(tile_weights.len()));
        Ok(Self { frames: frames.collect(), game, unit, tile_weights, slider, numbering })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Decides a board of the layer `sum`. `look_up` says whether a board of a higher layer is safe,
    /// and is asked only about boards that such a layer holds.
    ///
    /// # Panics
    /// Like every method that takes a place, if no board has that place.
    pub fn is_safe(&self, sum: u64, place: Place, look_up: impl FnMut(u64, Place) -> bool) -> bool {
        let (rules, board) = self.board(place);
        let spares = self.spares(sum, &place.key);
        self.survives(sum, self.game.spawns_at(sum), rules, rules.turner.turn(board), spares, look_up)
    }

    /// Visits everything that [`Self::is_safe`] could look up for this board, some of it more than once.
    pub fn successors(&self, sum: u64, place: Place, mut visit: impl FnMut(u64, Place)) {
        let ((rules, board), spares) = (self.board(place), self.spares(sum, &place.key));
        self.after_every_spawn(
            sum,
            self.game.spawns_at(sum),
            rules,
            rules.turner.turn(board),
            |sum, state| {
                for direction in rules.frame.directions() {
                    let (frame, state) = (rules.frame.turned(direction), state[direction]);
                    for after in self.slider.slides(frame, state, spares).filter(|&after| after != state) {
                        if let AfterMove::InLayer(place) = self.outcome(sum, frame, after) {
                            visit(sum, place);
                        }
                    }
                }
                true
            },
        );
    }

    /// The boards in some rows of a block. Those that are pruned away have a place all the same, and are left out.
    pub fn boards_in_rows(&self, key: Key, rows: Range<u64>) -> Vec<Place> {
        let frame = self.rules_of(&key).frame;
        let (nears, fars) =
            (self.numbering.halves(frame, Half::Near, &key), self.kept_halves(&key, Half::Far));
        let mut places = Vec::new();
        for (row, near) in rows.map_while(|row| Some((row, nears.get(row)?))) {
            let kept = fars.iter().filter(|&&(_, far)| self.keeps(frame, near | far));
            places.extend(kept.map(|&(column, _)| Place { key, row, column }));
        }
        places
    }

    /// False for a board, or a half of one, that is pruned away or has left its corner. It is packed against its wall.
    fn keeps(&self, frame: Frame, board: Board) -> bool {
        let has_source = |line| self.has_source(frame.line(board, line), frame.length);
        !self.game.is_pruned || self.keeps_to_a_corner(board) && (0..frame.lines).all(has_source)
    }

    /// True in a game that has no such rule.
    #[inline]
    fn keeps_to_a_corner(&self, board: Board) -> bool {
        /// The four corners' blocks, with a bit for each cell of 4x4.
        const BLOCKS: [u16; 4] = [0x0033, 0x00cc, 0x3300, 0xcc00];
        self.game.corner.is_none_or(|corner| {
            let cells = (0..16).filter(|&cell| code_at(board, cell) >= self.code(corner));
            let cells: u16 = cells.map(|cell| 1 << cell).sum();
            BLOCKS.iter().any(|block| cells & !block == 0)
        })
    }

    /// The halves of a block's rows, or of its columns, that are not pruned away, each with its number.
    fn kept_halves(&self, key: &Key, half: Half) -> Vec<(u64, Board)> {
        let frame = self.rules_of(key).frame;
        let halves = self.numbering.halves(frame, half, key);
        (0..).zip(halves.iter()).filter(|&(_, half)| self.keeps(frame, half)).collect()
    }

    /// How many boards each one of a block stands for: two, unless the flips are listed themselves.
    fn copies(&self, key: &Key) -> u64 {
        1 + u64::from(self.rules_of(key).frame.lines.is_multiple_of(2) && key[1] != key[2])
    }

    /// The numbers of rows and columns of a block, those that are pruned away included.
    pub fn block_size(&self, key: &Key) -> (u64, u64) {
        let count = |half| self.numbering.halves(self.rules_of(key).frame, half, key).count();
        (count(Half::Near), count(Half::Far))
    }

    /// For a row and a column of a block: how many pairs of neighbouring tiles are equal within the near half, and
    /// within the far one. `None` for a half that is pruned away.
    pub fn equal_neighbours(&self, key: &Key) -> impl Fn([u64; 2]) -> [Option<usize>; 2] {
        let frame = self.rules_of(key).frame;
        let halves = [Half::Near, Half::Far].map(|half| self.numbering.halves(frame, half, key));
        let has_left_neighbour = (0..frame.cells()).filter(|cell| cell % frame.length > 0);
        let has_left_neighbour: Board = has_left_neighbour.map(|cell| moves::with_code(1, cell)).sum();
        move |numbers| {
            [0, 1].map(|side| {
                let half = halves[side].get(numbers[side]).filter(|&half| self.keeps(frame, half))?;
                let equal_to_earlier =
                    |cells: usize| occupied(half) & !occupied(half ^ half.unbounded_shl(4 * cells as u32));
                let beside = equal_to_earlier(1) & has_left_neighbour;
                Some((beside.count_ones() + equal_to_earlier(frame.length).count_ones()) as usize)
            })
        }
    }

    /// The board with its wall on the left, such as `X 4 . / 2 . .`, and in the coarse game its mass.
    pub fn describe(&self, sum: u64, place: Place) -> String {
        let (rules, board) = self.board(place);
        self.in_words(sum, &place.key, rules.frame, board)
    }

    /// The same for the board and for its flip, each turned so that it has the game's rows and columns.
    pub fn positions(&self, sum: u64, place: Place) -> [String; 2] {
        let (rules, board) = self.board(place);
        let direction = if rules.frame.lines == self.game.rows { 0 } else { 2 };
        [board, rules.frame.flipped(board)].map(|board| {
            self.in_words(sum, &place.key, rules.frame.turned(direction), rules.turner.turn(board)[direction])
        })
    }

    fn in_words(&self, sum: u64, key: &Key, frame: Frame, board: Board) -> String {
        let face = |cell| match code_at(board, cell) {
            0 => ".".into(),
            code if self.game.is_coarse() && code == self.tile_weights.len() => "X".into(),
            code => (self.unit << (code - 1)).to_string(),
        };
        let faces: Vec<String> = (0..frame.cells()).map(face).collect();
        let text = faces.chunks(frame.length).map(|line| line.join(" ")).collect::<Vec<_>>().join(" / ");
        match self.mass(sum, key) {
            mass if mass > 0 && self.game.is_coarse() => format!("{text} (the X's add up to {mass})"),
            _ => text,
        }
    }

    /// Whether every spawn of these tiles leaves the player safe.
    fn survives(
        &self,
        sum: u64,
        tiles: &[u64],
        rules: &FrameRules,
        board: Turned,
        spares: u32,
        mut look_up: impl FnMut(u64, Place) -> bool,
    ) -> bool {
        self.after_every_spawn(sum, tiles, rules, board, |sum, state| {
            self.is_safe_state(sum, rules.frame, state, spares, &mut look_up)
        })
    }

    /// Whether `holds` is true of every state, given with its sum, that a spawn can
    /// make. A spawn that is as large as the target wins at once, and is skipped. One that loses by
    /// filling the board makes the answer false.
    #[inline]
    fn after_every_spawn(
        &self,
        sum: u64,
        tiles: &[u64],
        rules: &FrameRules,
        turned: Turned,
        mut holds: impl FnMut(u64, Turned) -> bool,
    ) -> bool {
        let board = turned[0];
        let is_last_cell = || occupied(board).count_ones() as usize + 1 == rules.frame.cells();
        let spawn_loses = self.game.loses_when_full && is_last_cell();
        for &tile in tiles.iter().filter(|&&tile| tile < self.game.target) {
            let mut cells = rules.spawn_cells & !occupied(board);
            while cells != 0 {
                let cell = cells.trailing_zeros() as usize / 4;
                if spawn_loses || !holds(sum + tile, rules.turner.add(turned, self.code(tile), cell)) {
                    return false;
                }
                cells &= cells - 1;
            }
        }
        true
    }

    /// One safe move settles a state for the best player, and one unsafe move settles it for any player.
    #[inline]
    fn is_safe_state(
        &self,
        sum: u64,
        frame: Frame,
        state: Turned,
        spares: u32,
        look_up: &mut impl FnMut(u64, Place) -> bool,
    ) -> bool {
        let mut has_safe_move = false;
        for direction in frame.directions() {
            let (frame, state) = (frame.turned(direction), state[direction]);
            for after in self.slider.slides(frame, state, spares).filter(|&after| after != state) {
                let is_safe = match self.outcome(sum, frame, after) {
                    AfterMove::Settled(is_safe) => is_safe,
                    AfterMove::InLayer(place) => look_up(sum, place),
                };
                if is_safe != self.game.any_player {
                    return is_safe;
                }
                has_safe_move |= is_safe;
            }
        }
        has_safe_move
    }

    #[inline]
    fn outcome(&self, sum: u64, frame: Frame, after: Board) -> AfterMove {
        let game = &self.game;
        if !game.is_coarse() && has_code(after, self.code(game.target)) {
            return AfterMove::Settled(true);
        }
        let place = self.numbering.place(frame, after);
        let mass = self.mass(sum, &place.key);
        match game.horizon {
            _ if game.is_coarse() && mass >= game.target => AfterMove::Settled(true),
            _ if game.exceeds_limits(sum, mass, contents(&place.key).0) => AfterMove::Settled(false),
            _ if !self.keeps_to_a_corner(after) => AfterMove::Settled(false),
            Some(horizon) if sum >= horizon.sum => AfterMove::Settled(horizon.is_safe),
            _ => AfterMove::InLayer(place),
        }
    }

    fn code(&self, tile: u64) -> usize {
        (tile.trailing_zeros() - self.unit.trailing_zeros()) as usize + 1
    }

    fn mass(&self, sum: u64, key: &Key) -> u64 {
        sum - u64::from(contents(key).1) * self.unit
    }

    /// How many pairs of X's may merge: it takes at least one X for each binary digit 1 of the mass.
    fn spares(&self, sum: u64, key: &Key) -> u32 {
        if self.game.is_coarse() { contents(key).0.count() - self.mass(sum, key).count_ones() } else { 0 }
    }

    fn rules_of(&self, key: &Key) -> &FrameRules {
        let rules = self.frames.iter().find(|rules| rules.frame.length == key[0] as usize);
        rules.unwrap_or_else(|| panic!("no block has the key {key:?}"))
    }

    fn board(&self, place: Place) -> (&FrameRules, Board) {
        let rules = self.rules_of(&place.key);
        let [near, far] = self.halves(rules.frame, place);
        (rules, near | far)
    }

    fn halves(&self, frame: Frame, place: Place) -> [Board; 2] {
        [(Half::Near, place.row), (Half::Far, place.column)].map(|(half, number)| {
            let found = self.numbering.halves(frame, half, &place.key).get(number);
            found.unwrap_or_else(|| panic!("no board has the place {place:?}"))
        })
    }
}
