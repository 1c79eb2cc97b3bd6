//! The question of the command `limits`: with lucky spawns, how few moves can win, and how large can a tile get?
//!
//! The code calls it the *best case* throughout, and keeps the word `Limits` for threads, memory and time.

use std::io::Cursor;
use std::path::Path;
use std::time::Instant;

use best_case::{Goal, LuckyGame, Recorder, Snapshot};
use results::BestCaseAnswer;
use rules::setting::{Setting, Topic};
use rules::text::whole_number;
use rules::{Rules, Setup};
use runtime::control::{Control, Work, step_of};
use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};
use store::{Folder, Part, is_whole};

use crate::askable::{self, Askable, Context};

const USUAL_EFFORT: u64 = 50;
/// By [`Goal`].
const WITNESSES: [&str; 2] = ["fewest-moves.cert", "largest-tile.cert"];

#[derive(Clone, Debug)]
pub struct BestCaseQuestion(Rules);

rules::settings! {
    pub struct Preferences {
        /// Boards that one search may look at [default: 50]
        "effort" effort: u64 = whole_number, Setting::value("MILLIONS");
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct BestCaseHistory {
    seconds: f64,
    goals: Snapshot,
    effort: Option<u64>,
}

impl BestCaseHistory {
    fn effort(&self) -> u64 {
        self.effort.unwrap_or(USUAL_EFFORT)
    }
}

impl askable::History for BestCaseHistory {
    fn seconds(&self) -> f64 {
        self.seconds
    }

    fn parts(&self) -> Vec<Part> {
        self.goals.parts()
    }
}

impl Askable for BestCaseQuestion {
    const COMMAND: &str = "limits";
    const TOPIC: Topic = Topic::BestCase;

    type Options = ();
    type Preferences = Preferences;
    type History = BestCaseHistory;
    type Answer = BestCaseAnswer;

    fn new(setup: &Setup, (): &()) -> Result<Self> {
        setup.validate_for(Self::TOPIC).map(Self).map_err(Error::usage)
    }

    fn rules(&self) -> &Rules {
        &self.0
    }

    fn has_target(&self) -> bool {
        true
    }

    fn options(&self) {}

    fn prefer(&self, history: &mut BestCaseHistory, preferences: &Preferences) -> Result<()> {
        if preferences.effort == Some(0) {
            return Err(Error::Usage("effort: give 1 or more".into()));
        }
        history.effort = preferences.effort.or(history.effort);
        Ok(())
    }

    fn tidy(&self, history: &mut BestCaseHistory, folder: &Folder) -> Vec<String> {
        let mut warnings = Vec::new();
        for goal in [Goal::FewestMoves, Goal::LargestTile] {
            let path = folder.path().join(WITNESSES[goal as usize]);
            if history.goals.has_witness(goal) && !is_whole(&path) {
                history.goals.drop_witness(goal);
                warnings.push(format!(
                    "{} is missing or damaged. The answer stands, and a run in a new folder finds the game again",
                    path.display()
                ));
            }
        }
        warnings
    }

    fn is_finished(&self, history: &BestCaseHistory) -> bool {
        history.goals.open_goal(&self.0, history.effort()).is_none()
    }

    fn work(&self, history: &mut BestCaseHistory, context: &Context<BestCaseHistory>) -> Work<()> {
        let (snapshot, effort) = (history.goals.clone(), history.effort());
        let recorder = &mut FolderRecorder { rules: &self.0, history, context, last_commit: Instant::now() };
        best_case::solve(&self.0, snapshot, effort, context.folder, context.control, recorder)
            .map_err(|stop| stop.allowing_for_growth(0))
    }

    fn answer(&self, history: &BestCaseHistory, folder: &Path) -> Result<BestCaseAnswer> {
        let goals = &history.goals;
        let ((least_tile, most_tile), moves) = (goals.tiles(&self.0), goals.moves(&self.0));
        let witness = |goal| {
            goals.has_witness(goal).then(|| folder.join(WITNESSES[goal as usize]).display().to_string())
        };
        Ok(BestCaseAnswer {
            fewest_moves: moves.map_or(Some(None), |(least, found)| (found == Some(least)).then_some(found)),
            largest_tile: (least_tile == most_tile).then_some(least_tile),
            fewest_moves_at_least: moves.map(|(least, _)| least),
            fewest_moves_at_most: moves.and_then(|(_, found)| found),
            largest_tile_at_least: least_tile,
            largest_tile_at_most: most_tile,
            fewest_moves_witness: witness(Goal::FewestMoves),
            largest_tile_witness: witness(Goal::LargestTile),
            is_exact: [Goal::FewestMoves, Goal::LargestTile].map(|goal| goals.is_exact(goal)),
            effort: history.effort(),
        })
    }

    fn command(&self, history: &BestCaseHistory) -> String {
        match history.effort() {
            USUAL_EFFORT => self.spelling().command(),
            effort => format!("{} --effort {effort}", self.spelling().command()),
        }
    }
}

struct FolderRecorder<'a> {
    rules: &'a Rules,
    history: &'a mut BestCaseHistory,
    context: &'a Context<'a, BestCaseHistory>,
    last_commit: Instant,
}

impl Recorder for FolderRecorder<'_> {
    fn save_witness(&mut self, goal: Goal, game: &LuckyGame) -> Result<u64> {
        // One game is quick to write, and to stop now would waste the search that found it.
        let unhurried = Control::unlimited();
        let rules = self.rules.with_target(game.tile);
        let bytes = step_of(certificate::witness(&rules, game.start, &game.afterstates, &unhurried))?;
        let bytes = bytes.expect("there is no limit to pause at");
        let verified = checker::check(Cursor::new(&bytes), self.context.control.memory).map_err(|fault| {
            Error::Contradiction(format!("a game that was found does not replay: {fault:?}"))
        })?;
        self.context.folder.write_file(WITNESSES[goal as usize], &bytes)?;
        Ok(verified.states)
    }

    fn commit(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.history.goals = snapshot.clone();
        self.history.seconds +=
            std::mem::replace(&mut self.last_commit, Instant::now()).elapsed().as_secs_f64();
        (self.context.save)(self.history)
    }
}
