//! Counts boards by weight, without listing them. Cheap enough to plan runs that no machine can make.

use super::pruned::PrunedCensus;
use super::{Frame, Game, Weight};

pub struct Census {
    /// `[tiles][sum]`: sequences of small tiles. Counts saturate, far past what any machine holds.
    small: Vec<Vec<u64>>,
    /// `[n][k]`: binomial coefficients.
    choices: Vec<Vec<u64>>,
    /// `[tiles]`: the patterns of occupied cells that afterstates have.
    patterns: Vec<u64>,
    /// The same, with a pattern and its flip as one.
    listed_patterns: Vec<u64>,
    frames: Vec<Frame>,
    pruned: Option<PrunedCensus>,
}

impl Census {
    pub fn new(game: &Game) -> Self {
        Self { pruned: game.pass.is_pruned().then(|| PrunedCensus::new(game)), ..Self::unpruned(game) }
    }

    /// Also counts the boards that the pass prunes away, which is quicker.
    pub fn unpruned(game: &Game) -> Self {
        let cells = game.rules.shape.cells();
        let kinds = game.code(game.large) - 1;
        let most = ((game.ceiling + game.large.value()) / game.unit.value()) as usize;
        let (mut small, mut choices) = (vec![vec![1u64]], vec![vec![1u64]]);
        for tiles in 1..=cells {
            let fewer = &small[tiles - 1];
            let ending_in = |sum: usize, kind: u8| fewer.get(sum.checked_sub(1usize << kind)?).copied();
            let count = |sum| (0..kinds).filter_map(|kind| ending_in(sum, kind)).fold(0, u64::saturating_add);
            small.push((0..=most.min(tiles << (kinds - 1))).map(count).collect());
            let above = [&[0], &choices[tiles - 1][..], &[0]].concat();
            choices.push(above.windows(2).map(|pair| pair[0] + pair[1]).collect());
        }
        let (mut patterns, mut listed_patterns) = (vec![0; cells], vec![0; cells]);
        for frame in &game.frames {
            let (whole, half) =
                (packed_patterns(frame.lines, frame.length), packed_patterns(frame.lines / 2, frame.length));
            for tiles in 1..cells {
                // A pattern with equal halves is its own flip.
                let own_flips = if tiles % 2 == 0 { half.get(tiles / 2).copied().unwrap_or(0) } else { 0 };
                patterns[tiles] += whole[tiles];
                listed_patterns[tiles] +=
                    if frame.lines % 2 == 0 { (whole[tiles] + own_flips) / 2 } else { whole[tiles] };
            }
        }
        Self { small, choices, patterns, listed_patterns, frames: game.frames.clone(), pruned: None }
    }

    /// How many sequences of so many tiles have this weight.
    pub fn sequences(&self, tiles: usize, weight: Weight) -> u64 {
        let (mut left, mut placings) = (tiles, 1u64);
        for count in weight.counts().map(|count| count as usize) {
            let Some(&choices) = self.choices[left].get(count) else { return 0 };
            (left, placings) = (left - count, placings.saturating_mul(choices));
        }
        placings.saturating_mul(self.small[left].get(weight.small() as usize).copied().unwrap_or(0))
    }

    /// The afterstates of this weight, with no reduction by symmetry.
    pub fn boards(&self, weight: Weight) -> u64 {
        match &self.pruned {
            Some(pruned) => pruned.boards(weight).fold(0, u64::saturating_add),
            None => self.count(&self.patterns, weight),
        }
    }

    /// The same with a board and its flip as one, which is the measure of work.
    pub fn listed_boards(&self, weight: Weight) -> u64 {
        let Some(pruned) = &self.pruned else { return self.count(&self.listed_patterns, weight) };
        let listed = |(boards, frame): (u64, &Frame)| boards.div_ceil(2 - frame.lines as u64 % 2);
        pruned.boards(weight).zip(&self.frames).map(listed).fold(0, u64::saturating_add)
    }

    /// About how many states the kernel goes through for one value of the spawn: each of the listed boards with each
    /// of its empty cells, and the idle ones that ride along in a pruned pass.
    pub fn states(&self, weight: Weight) -> f64 {
        let mut kept = self.pruned.iter().flat_map(|pruned| pruned.boards(weight));
        let of_frame = |frame: &Frame| {
            let mut patterns = packed_patterns(frame.lines, frame.length);
            patterns.pop();
            let gaps = (1..=patterns.len() as u64).rev();
            let spawned = Vec::from_iter(patterns.iter().zip(gaps).map(|(count, gaps)| count * gaps));
            let boards = self.count(&patterns, weight).max(1) as f64;
            let share = kept.next().map_or(1.0, |kept| kept as f64 / boards);
            // Of the pairs of neighbours in a line, the kernel prunes by all but the one that lies in two quadrants.
            let pairs = (frame.length - 1) as f64;
            let flips = (2 - frame.lines % 2) as f64;
            self.count(&spawned, weight) as f64 * share.powf((pairs - 1.0) / pairs) / flips
        };
        self.frames.iter().map(of_frame).sum()
    }

    /// The ways to fill some patterns, which are counted by their number of tiles, with this weight.
    pub fn count(&self, patterns: &[u64], weight: Weight) -> u64 {
        let counts = patterns
            .iter()
            .enumerate()
            .map(|(tiles, &count)| count.saturating_mul(self.sequences(tiles, weight)));
        counts.fold(0, u64::saturating_add)
    }
}

/// By number of tiles, the ways to choose how many lie in each line.
pub fn packed_patterns(lines: usize, length: usize) -> Vec<u64> {
    weighed_patterns(lines, &vec![1; length + 1])
}

/// The same, where a line with so many tiles counts so many times.
pub fn weighed_patterns(lines: usize, times: &[u64]) -> Vec<u64> {
    (0..lines).fold(vec![1], |fewer, _| {
        let with_last = |tiles: usize, last: usize| Some(fewer.get(tiles.checked_sub(last)?)? * times[last]);
        let count = |tiles| (0..times.len()).filter_map(|last| with_last(tiles, last)).sum();
        (0..fewer.len() + times.len() - 1).map(count).collect()
    })
}
