//! Keeps the most promising boards of a layer. A poor choice loosens the bounds, and never falsifies them.

use super::gather::{Gatherer, Source};
use super::spawner::Spawner;
use crate::board::Word;
use crate::control::Work;
use crate::rules::{Move, Shape};

pub struct Beam<'a, W> {
    spawner: &'a Spawner<W>,
    shape: Shape,
    width: usize,
}

impl<'a, W: Word> Beam<'a, W> {
    pub fn new(spawner: &'a Spawner<W>, width: u64) -> Self {
        Self { spawner, shape: spawner.shape(), width: width as usize }
    }

    /// What the list of candidates can grow to.
    pub fn bytes(width: u64) -> u64 {
        width.saturating_mul(5 * size_of::<(u32, W)>() as u64)
    }

    /// The kept boards, ascending, and how many were dropped.
    pub fn select<B: Default + Send>(
        &self,
        gatherer: &Gatherer,
        source: &Source<W, B>,
    ) -> Work<(Vec<W>, u64)> {
        let (mut best, mut seen) = (Vec::new(), 0);
        let narrow = |best: &mut Vec<(u32, W)>| {
            if best.len() > self.width {
                best.select_nth_unstable(self.width);
                best.truncate(self.width);
            }
        };
        let rate =
            |keys: Vec<W>| keys.into_iter().map(|key| (self.cost(self.spawner.board(key)), key)).collect();
        gatherer.gather(source, rate, |rated: Vec<_>| {
            seen += rated.len();
            gatherer.control.check_memory(2 * Self::bytes(seen.min(self.width) as u64))?;
            best.extend(rated);
            if best.len() / 2 > self.width {
                narrow(&mut best);
            }
            Ok(())
        })?;
        narrow(&mut best);
        let mut kept: Vec<W> = best.into_iter().map(|(_, key)| key).collect();
        kept.sort_unstable();
        let dropped = seen - kept.len();
        Ok((kept, dropped as u64))
    }

    /// The player wants few tiles, and no small tile between larger ones.
    fn cost(&self, board: W) -> u32 {
        let knob = |name: &str, default: f32| std::env::var(name).map_or(default, |v| v.parse().unwrap());
        static K: std::sync::OnceLock<[f32; 5]> = std::sync::OnceLock::new();
        let k = K.get_or_init(|| {
            [knob("KT", 1.0), knob("KD", 1.0), knob("KP", 1.0), knob("KM", 0.0), knob("KR", 0.0)]
        });
        static H: std::sync::OnceLock<[f32; 32]> = std::sync::OnceLock::new();
        let h = H.get_or_init(|| std::array::from_fn(|e| (e as f32).powf(k[2])));
        let mut cost = 0.0;
        for wall in [Move::Left, Move::Up] {
            let (lines, length) = self.shape.lines(wall);
            let (mut all_rise, mut all_fall) = (0f32, 0f32);
            for line in (0..lines).filter(|_| length > 1) {
                let (mut rise, mut fall, mut peak, mut previous) = (0f32, 0f32, 0f32, 0f32);
                let first = h[board.get(self.shape.cell(wall, line, 0)) as usize];
                for at in 0..length {
                    let e = board.get(self.shape.cell(wall, line, at));
                    let height = h[e as usize];
                    cost += k[0] * f32::from(u8::from(e != 0));
                    rise += (height - previous).max(0.0);
                    fall += (previous - height).max(0.0);
                    (peak, previous) = (peak.max(height), height);
                }
                cost += k[1] * (rise - peak) + k[4] * (rise - first + fall);
                all_rise += rise - first;
                all_fall += fall;
            }
            cost += k[3] * all_rise.min(all_fall);
        }
        cost.to_bits()
    }
}
