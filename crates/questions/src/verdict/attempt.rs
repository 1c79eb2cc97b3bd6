//! An *attempt* is one engine on one target. This is what a checkpoint holds of one, under way or ended.

use std::fmt;

use results::{Line, Method, Verdict};
use rules::Tile;
use search::SearchSnapshot;
use serde::{Deserialize, Serialize};
use store::Part;
use sweep::{CoarsePass, Finding, LargeTiles, LayerRecord, Pass};

use crate::storage::EngineRecord;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    pub target: Tile,
    pub engine: Engine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Engine {
    /// It gives up after settling `budget` afterstates.
    Search {
        budget: Option<u64>,
    },
    Sweep(Pass),
}

/// How far an engine is with an attempt.
#[derive(Clone, Debug)]
pub enum Snapshot {
    Search(SearchSnapshot),
    Sweep(sweep::Snapshot),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttemptOutcome {
    pub verdict: Verdict,
    pub afterstates: u64,
    /// For a sweep.
    pub finding: Option<Finding>,
    pub layers: Vec<LayerRecord>,
    pub line: Option<Line>,
    /// For a sweep that ended at a layer with no safe board.
    #[serde(default)]
    pub last_safe_boards: Option<Vec<String>>,
}

impl Attempt {
    pub fn method(&self) -> Method {
        match self.engine {
            Engine::Search { .. } => Method::Search,
            Engine::Sweep(Pass::Exact(_)) => Method::Sweep,
            Engine::Sweep(Pass::Coarse(_)) => Method::Coarse,
        }
    }

    /// The same attempt, pruned or not if it is a sweep.
    pub fn with_pruning(self, is_pruned: bool) -> Self {
        self.pass().map_or(self, |pass| Self { engine: Engine::Sweep(pass.with_pruning(is_pruned)), ..self })
    }

    /// Whether `other` can prove nothing that this one cannot.
    pub fn covers(self, other: Self) -> bool {
        let (Some(Pass::Exact(own)), Some(Pass::Exact(weaker))) = (self.pass(), other.pass()) else {
            return self.with_pruning(true) == other.with_pruning(true);
        };
        let reaches_as_far = match (own.horizon, weaker.horizon) {
            (Some((sum, past)), Some((other_sum, other_past))) => sum >= other_sum && past == other_past,
            (own, _) => own.is_none(),
        };
        self.target == other.target
            && own.large == weaker.large
            && own.floor <= weaker.floor
            && reaches_as_far
    }

    pub fn pass(&self) -> Option<Pass> {
        match self.engine {
            Engine::Sweep(pass) => Some(pass),
            Engine::Search { .. } => None,
        }
    }
}

impl Snapshot {
    pub fn to_record(&self) -> EngineRecord {
        match self {
            Self::Search(search) => EngineRecord::new("search-1", search),
            Self::Sweep(sweep) => EngineRecord::new("sweep-2", sweep),
        }
    }

    pub fn from_record(record: &EngineRecord) -> std::result::Result<Self, String> {
        match record.format.as_str() {
            "search-1" => record.decode().map(Self::Search),
            "sweep-1" => {
                record.decode::<sweep::released::Snapshot>().map(|released| Self::Sweep(released.into()))
            }
            "sweep-2" => record.decode().map(Self::Sweep),
            _ => Err(record.unknown()),
        }
    }

    pub fn parts(&self) -> Vec<Part> {
        match self {
            Self::Search(search) => search.parts.clone(),
            Self::Sweep(sweep) => sweep.parts(),
        }
    }

    pub fn afterstates(&self) -> u64 {
        match self {
            Self::Search(search) => search.settled,
            Self::Sweep(sweep) => sweep.decided,
        }
    }

    pub fn layers(&self) -> &[LayerRecord] {
        match self {
            Self::Search(_) => &[],
            Self::Sweep(sweep) => &sweep.records,
        }
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.target;
        match self.engine {
            Engine::Search { budget: None } => write!(f, "search for {target}"),
            Engine::Search { budget: Some(budget) } => {
                write!(f, "search for {target} (at most {budget} afterstates)")
            }
            Engine::Sweep(Pass::Coarse(CoarsePass { threshold, horizon, is_pruned, .. })) => {
                let pruned = if is_pruned { "pruned " } else { "" };
                let horizon = horizon.map_or(String::new(), |sum| format!(", horizon {sum}"));
                write!(f, "{pruned}coarse sweep for {target} (threshold {threshold}{horizon})")
            }
            Engine::Sweep(Pass::Exact(pass)) => {
                let horizon = pass.horizon.map(|(sum, past)| format!("sums from {sum} count as {past}"));
                let limits = [horizon].into_iter().chain(pass.large.into_iter().flat_map(limits_in_words));
                let sweep = if pass.is_pruned { "pruned sweep" } else { "sweep" };
                match rules::text::join(limits.flatten(), "; ").as_str() {
                    "" => write!(f, "{sweep} for {target}"),
                    limits => write!(f, "{sweep} for {target} ({limits})"),
                }
            }
        }
    }
}

fn limits_in_words(limits: LargeTiles) -> [Option<String>; 5] {
    let LargeTiles { least, corner, .. } = limits;
    let over = |tiles: String, most: Option<u64>| {
        Some(format!("lost if the tiles {tiles} add up to over {}", most?))
    };
    [
        over(format!("of {least} or more"), limits.max_mass),
        limits.max_count.map(|most| format!("lost with over {most} tiles of {least} or more")),
        corner.map(|corner| {
            format!("lost unless the tiles of {} or more lie in one corner's 2x2 block", corner.least)
        }),
        corner.and_then(|corner| over(format!("below {}", corner.least), corner.max_rest)),
        over(format!("below {least}"), limits.max_small_sum),
    ]
}
