//! The work on all boards whose quadrant A is one of a *bundle*: up to 32 of one run, which are the lanes.

use rustc_hash::FxHashMap;

use super::halves::{HALF_CELLS, Numbers};
use super::quadrants::{Codes, Quadrant, Run};
use super::stored::Placing;
use super::tasks::{FIRST_COLUMN, Kept, LANES, NONE, Spawn, Strip, Turn};
use crate::layout::Halves;

/// A spawn in quadrant A, as its cell and its code. `None` stands for any in quadrant B.
type InWall = Option<(usize, u8)>;

pub struct Bundles {
    codes: Codes,
    /// With the list of each one's codes as quadrant C.
    runs: Vec<(Run, u32)>,
    /// The list of all numbers in order, in which the code of any quadrant B is a list of one.
    every_code: u32,
    pub all: Vec<Bundle>,
}

pub struct Bundle {
    run: usize,
    /// The lists of the lanes' codes, along and across.
    lanes: FxHashMap<InWall, [u32; 2]>,
    /// Each quadrant B that leaves an empty cell, with the list of the lanes' rows.
    opens: Vec<(Quadrant, u32)>,
}

/// A bundle's tasks for one layer.
#[derive(Default)]
pub struct Plan {
    pub turns: Vec<Turn>,
    pub strips: Vec<Strip>,
    pub spawns: Vec<Spawn>,
    pub runs: Vec<[u32; 2]>,
    pub scratch_words: u32,
}

impl Bundles {
    /// `spawns` are the codes of all tiles that can spawn.
    pub fn new(
        (halves, numbers): (&Halves, &Numbers),
        runs: Vec<Run>,
        codes: Codes,
        spawns: &[u8],
        lists: &mut Vec<u32>,
    ) -> Self {
        let mut list = |items: &mut dyn Iterator<Item = u32>| {
            let start = lists.len();
            lists.extend(items);
            lists.resize(lists.len().max(start + LANES), NONE);
            start as u32
        };
        let mut all = Vec::new();
        for (number, run) in runs.iter().enumerate() {
            for walls in run.members.chunks(LANES) {
                let in_wall =
                    walls[0].empty_cells().flat_map(|cell| spawns.iter().map(move |&code| (cell, code)));
                let lanes = in_wall.map(Some).chain([None]).map(|spawn| {
                    let walls =
                        walls.iter().map(|&wall| spawn.map_or(wall, |(cell, code)| wall.with(cell, code)));
                    let along = list(&mut walls.clone().map(|wall| codes.wall_along(wall)));
                    (spawn, [along, list(&mut walls.map(|wall| codes.near_across(wall, false)))])
                });
                let lanes = lanes.collect();
                let opens = runs.iter().flat_map(|opens| &opens.members);
                let opens = opens.filter(|open| open.can_follow(run) && open.tiles() < 4).map(|&open| {
                    let places = walls.iter().map(|&wall| numbers.locate(halves, wall, open));
                    (open, list(&mut places.map(|(placed, member)| placed.first_row + member)))
                });
                all.push(Bundle { run: number, lanes, opens: opens.collect() });
            }
        }
        let every_code = list(&mut (0..codes.quadrants()));
        let runs = runs.into_iter().map(|run| {
            let partners = list(&mut run.members.iter().map(|&wall| codes.far_across(wall, false)));
            (run, partners)
        });
        Self { codes, runs: runs.collect(), every_code, all }
    }

    /// `sources` has the code of each spawn, and the kept layer that it leads to.
    pub fn plan(&self, bundle: &Bundle, dense: Placing, sources: &[(u8, Placing)]) -> Plan {
        let (mut plan, mut across) = (Plan::default(), FxHashMap::default());
        let run = &self.runs[bundle.run].0;
        for &(open, rows) in &bundle.opens {
            let near_sum = run.sum + open.sum();
            let Some(part) = dense.dense(near_sum) else { continue };
            let first_spawn = plan.spawns.len() as u32;
            for &(code, source) in sources {
                let in_wall = run.members[0].empty_cells().map(|cell| (Some((cell, code)), open));
                for (spawn, open) in
                    in_wall.chain(open.empty_cells().map(|cell| (None, open.with(cell, code))))
                {
                    let kept = source.kept(near_sum + (1 << (code - 1))).expect("both halves have a sum");
                    let partner = self.every_code + self.codes.of(open.cells);
                    let along = plan.turn(kept, bundle.lanes[&spawn][0], (partner, 1, 1), kept.long_stride);
                    let across = *across
                        .entry((spawn, code))
                        .or_insert_with(|| self.plan_across(bundle, spawn, source, &mut plan));
                    plan.spawns.push(Spawn { along, open: self.codes.near_across(open, true), across });
                }
            }
            let (out, spawns) =
                (plan.take(LANES as u32 * part.width), plan.spawns.len() as u32 - first_spawn);
            plan.strips.push(Strip { dense: part, rows, out, first_spawn, spawns });
        }
        plan
    }

    /// Turns the strips of the bundle with every quadrant C, and gives the place of their list.
    fn plan_across(&self, bundle: &Bundle, spawn: InWall, source: Placing, plan: &mut Plan) -> u32 {
        let (first, near) = (plan.runs.len() as u32, &self.runs[bundle.run].0);
        let near_sum = near.sum + spawn.map_or(0, |(_, code)| 1 << (code - 1));
        for (far, partners) in &self.runs {
            let tiles = (near.room() + usize::from(spawn.is_none())).min(HALF_CELLS / 2) + far.room();
            let wall_sum = near_sum + far.sum;
            let out = source.kept(wall_sum).zip(source.sides(wall_sum)).map(|(kept, [_, open])| {
                let partners = (*partners, far.members.len() as u32, far.stride());
                plan.turn(kept, bundle.lanes[&spawn][1], partners, open.result_words[tiles])
            });
            plan.runs.push(out.unwrap_or([NONE; 2]));
        }
        first
    }
}

impl Plan {
    fn turn(
        &mut self,
        source: Kept,
        lanes: u32,
        (partners, members, stride): (u32, u32, u32),
        width: u32,
    ) -> [u32; 2] {
        let out = [(); 2].map(|()| self.take((FIRST_COLUMN + LANES as u32 * width) * stride));
        self.turns.push(Turn { source, out, lanes, partners, members, stride, width, unused: 0 });
        out
    }

    fn take(&mut self, words: u32) -> u32 {
        let start = self.scratch_words;
        self.scratch_words =
            start.checked_add(words).expect("a bundle of the largest game takes some gigabytes");
        start
    }
}
