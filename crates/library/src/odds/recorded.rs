//! What the results that ship with the program say of odds that take long to compute.

use rules::{Rules, Setup};
use serde::Deserialize;

use crate::digits::in_full;
use crate::verdict;

/// By ascending target for each set of rules.
const RESULTS: [&str; 7] = [
    include_str!("../../../../results/recorded/odds-4x4-to-2048/result.json"),
    include_str!("../../../../results/recorded/odds-4x4-only-2s-to-2048/result.json"),
    include_str!("../../../../results/recorded/odds-2x5-score/result.json"),
    include_str!("../../../../results/recorded/odds-2x5-only-2s-to-1024/result.json"),
    include_str!("../../../../results/recorded/odds-2x5-sequence-to-1024/result.json"),
    include_str!("../../../../results/recorded/odds-1x16-to-2048/result.json"),
    include_str!("../../../../results/recorded/odds-1x16-score/result.json"),
];

#[derive(Deserialize)]
struct Recorded {
    rules: Setup,
    command: String,
    probability: Option<f64>,
    probability_at_least: Option<f64>,
    expected_score: Option<f64>,
}

/// A paragraph of what bears on the odds under these rules. They have no target if the score is asked for.
pub fn quote(asked: &Setup) -> Option<String> {
    let certain = asked.target.and_then(|_| verdict::recorded::certainty(asked));
    let line = certain.or_else(|| {
        let mut results = RESULTS.into_iter().filter_map(|json| serde_json::from_str::<Recorded>(json).ok());
        results.find_map(|recorded| recorded.line_for(asked))
    })?;
    Some(format!("{}\n  {line}", verdict::recorded::HEADING))
}

impl Recorded {
    fn line_for(&self, asked: &Setup) -> Option<String> {
        let game = |setup: &Setup| {
            setup.validate().ok().as_ref().map(Rules::setup).map(|setup| Setup { target: None, ..setup })
        };
        if game(&self.rules)? != game(asked)? {
            return None;
        }
        let fact = match (self.rules.target, asked.target) {
            (None, None) => format!("the expected score is {}", self.expected_score?),
            (Some(target), Some(asked)) => match self.probability_at_least {
                // A game that reaches a tile has reached every smaller one.
                Some(least) if target >= asked => {
                    format!("{target} is reached with probability at least {}", in_full(least))
                }
                None if target == asked => {
                    format!("{target} is reached with probability {}", in_full(self.probability?))
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(format!("{fact}  ({})", self.command))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_bears_on_the_question_is_quoted() {
        let classic = |target| Setup { target: Some(target), ..Setup::default() };
        assert!(quote(&classic(1024)).unwrap().contains("2048 is reached with probability at least 0.99975"));
        assert!(quote(&classic(128)).unwrap().contains("256 is always"));
        assert_eq!(quote(&classic(4096)), None);
        assert_eq!(quote(&Setup { spawn: Some("2:1,4:1".into()), ..classic(2048) }), None);
        assert_eq!(quote(&Setup::default()), None);
        let score = quote(&Setup { board: Some("2x5".into()), ..Setup::default() });
        assert!(score.unwrap().contains("expected score is 13297.3"));
    }
}
