//! What the results that ship with the program say of odds that take long to compute.

use results::{AskedRules, Odds, Saved};
use rules::Setup;

use crate::digits::in_full;
use crate::{recorded, verdict};

/// A paragraph of what bears on the odds under these rules. They have no target if the score is asked for.
pub fn quote(asked: &AskedRules) -> Option<String> {
    let certain = asked.given_target().and_then(|_| verdict::recorded::certainty(asked));
    let line = certain.or_else(|| recorded::results().iter().find_map(|saved| line_for(saved, asked)))?;
    Some(format!("{}\n  {line}", recorded::HEADING))
}

fn line_for(saved: &Saved, asked: &AskedRules) -> Option<String> {
    let Saved::Odds(recorded) = saved else { return None };
    let game = |rules: &AskedRules| Setup { target: None, ..rules.setup() };
    let target = recorded.rules.target;
    let fact = match (recorded.answer.odds.clone(), asked.given_target()) {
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
        assert!(
            quote(&classic(1024)).unwrap().contains("2048 is reached with probability at least 0.999997")
        );
        assert!(quote(&classic(128)).unwrap().contains("256 is always"));
        assert!(quote(&classic(4096)).unwrap().contains("4096 is reached with probability at least 0.99965"));
        assert!(quote(&classic(8192)).unwrap().contains("8192 is reached with probability at least 0.994"));
        assert_eq!(quote(&classic(16384)), None);
        assert_eq!(quote(&Setup { spawn: Some("2:1,4:1".into()), ..classic(2048) }), None);
        assert_eq!(quote(&Setup::default()), None);
        let score = quote(&Setup { board: Some("2x5".into()), ..Setup::default() });
        assert!(score.unwrap().contains("expected score is 13297.3"));
    }
}
