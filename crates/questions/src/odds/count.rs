//! The question of the command `count`: how many boards can play reach, up to symmetry?

use std::path::Path;

use expectimax::{Goal, Problem, Tally};
use results::{CountAnswer, LayerCount};
use rules::setting::{Setting, Topic};
use rules::text::whole_number;
use rules::{Rules, Setup};
use runtime::control::Work;
use runtime::error::{Error, Result};
use store::Folder;

use super::answer::listing;
use super::cost;
use super::history::{self, History};
use crate::askable::{Alternative, Askable, Context};
use crate::cost::{Cost, Machine};
use crate::storage::EngineRecord;

/// How far past the start to count in place of a run that cannot finish. The first takes minutes on 4x4.
const PROPOSED_SPANS: [u64; 3] = [64, 32, 16];

rules::settings! {
    pub struct CountOptions {
        /// Stop after the layer with this tile sum
        "max-sum" max_sum: u64 = whole_number, Setting::value("SUM");
    }
}

/// Unless a target is given, play goes on to the end.
#[derive(Clone, Debug)]
pub struct CountQuestion {
    rules: Rules,
    has_target: bool,
    max_sum: Option<u64>,
}

impl CountQuestion {
    fn problem(&self) -> Result<Problem> {
        history::problem(&self.rules, self.has_target, Goal::Count { max_sum: self.max_sum })
    }
}

impl Askable for CountQuestion {
    const COMMAND: &str = "count";
    const TOPIC: Topic = Topic::Count;

    type Options = CountOptions;
    type Preferences = ();
    type History = History;
    type Answer = CountAnswer;

    fn new(setup: &Setup, options: &CountOptions) -> Result<Self> {
        let rules = setup.validate_for(Self::TOPIC).map_err(Error::usage)?;
        let question = Self { rules, has_target: setup.target.is_some(), max_sum: options.max_sum };
        question.problem().map(|_| question)
    }

    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn has_target(&self) -> bool {
        self.has_target
    }

    fn options(&self) -> CountOptions {
        CountOptions { max_sum: self.max_sum }
    }

    fn tidy(&self, history: &mut History, folder: &Folder) -> Vec<String> {
        if self.is_finished(history) {
            folder.delete(expectimax::TABLE);
        }
        Vec::new()
    }

    fn cost(&self, _: &History, machine: &Machine) -> Result<Option<Cost>> {
        Ok(Some(cost::of_problem(&self.problem()?, machine)))
    }

    fn alternative(&self, machine: &Machine) -> Option<Alternative<Self>> {
        let start = *self.rules.start_sums().end();
        let up_to = |more| Self { max_sum: Some(start + more), ..self.clone() };
        let fits =
            |question: &Self| question.problem().is_ok_and(|problem| cost::fits_disk(&problem, machine));
        let question = PROPOSED_SPANS.into_iter().map(up_to).find(fits)?;
        Some(Alternative { gives: "the counts of the first layers", question })
    }

    fn restore(&self, history: &mut History, record: &EngineRecord) -> std::result::Result<(), String> {
        history.restore(record, Goal::Count { max_sum: self.max_sum })
    }

    fn is_finished(&self, history: &History) -> bool {
        history.snapshot.is_listed
    }

    fn work(&self, history: &mut History, context: &Context<History>) -> Work<()> {
        history.work(&self.problem()?, context.plan, context)
    }

    fn answer(&self, history: &History, _: &Path) -> Result<CountAnswer> {
        let layers = history.snapshot.layers.iter();
        let layers = Vec::from_iter(layers.filter_map(|layer| {
            let Tally { states, afterstates, dead } = layer.tally?;
            Some(LayerCount { sum: layer.sum, states, afterstates, dead })
        }));
        let total =
            |field: fn(&LayerCount) -> u64| self.is_finished(history).then(|| layers.iter().map(field).sum());
        Ok(CountAnswer {
            states: total(|layer| layer.states),
            afterstates: total(|layer| layer.afterstates),
            dead: total(|layer| layer.dead),
            max_sum: self.max_sum,
            listing: listing(&self.problem()?, &history.snapshot),
            layers,
        })
    }

    fn attachments(answer: &CountAnswer) -> Vec<(&'static str, String)> {
        vec![("layers.csv", answer.layers_csv())]
    }
}
