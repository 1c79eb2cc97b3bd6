//! What the results that ship with the program say of odds that take long to compute.

use results::{AskedRules, Odds, Saved};
use rules::Setup;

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

/// A paragraph of what bears on the odds under these rules. They have no target if the score is asked for.
pub fn quote(asked: &AskedRules) -> Option<String> {
    let certain = asked.given_target().and_then(|_| verdict::recorded::certainty(asked));
    let line = certain.or_else(|| RESULTS.into_iter().find_map(|json| line_for(json, asked)))?;
    Some(format!("{}\n  {line}", verdict::recorded::HEADING))
}

fn line_for(json: &str, asked: &AskedRules) -> Option<String> {
    let Ok(Saved::Odds(recorded)) = Saved::parse(json) else { unreachable!("these are odds") };
    let game = |rules: &AskedRules| Setup { target: None, ..rules.setup() };
    let target = recorded.rules.target;
    let fact = match (recorded.answer.odds, asked.given_target()) {
        _ if game(&recorded.rules) != game(asked) => return None,
        (Odds::Score { expected_score }, None) => format!("the expected score is {}", expected_score?),
        // A game that reaches a tile has reached every smaller one.
        (Odds::LowerBound { probability_at_least, .. }, Some(asked)) if target >= asked => {
            format!("{target} is reached with probability at least {}", in_full(probability_at_least?))
        }
        (Odds::Exact { probability, .. }, Some(asked)) if target == asked => {
            format!("{target} is reached with probability {}", in_full(probability?))
        }
        _ => return None,
    };
    Some(format!("{fact}  ({})", recorded.command))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_bears_on_the_question_is_quoted() {
        let quote = |setup: &Setup| quote(&setup.clone().try_into().unwrap());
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
