//! What a history proves, with its evidence and in words.

use std::path::Path;

use results::{AttemptReport, CertificateReport, Decision, Method, Verdict, VerdictAnswer};
use runtime::control::to_milliseconds;
use sweep::{Finding, LayerRecord};

use super::attempt::{Attempt, Engine, Snapshot};
use super::history::{Certificates, Ended, History};
use super::line::line_to_show;
use super::question::VerdictQuestion;

pub const NO_COARSE_CERTIFICATE: &str =
    "the coarse game gives none. Its evidence is the layers in result.json";

pub fn answer(question: &VerdictQuestion, history: &History, folder: &Path) -> VerdictAnswer {
    let (ended, (at_least, at_most)) = (&history.ended, history.bracket(&question.rules));
    let [highest_win, lowest_loss] = history.decisive();
    let decisive = lowest_loss.or(highest_win);
    let decision = match question.is_for_largest() {
        true => Decision::Largest {
            guaranteed_tile: (at_least == at_most).then_some(at_least),
            at_least,
            at_most,
        },
        false => {
            Decision::Target { verdict: decisive.map_or(Verdict::Unknown, |ended| ended.outcome.verdict) }
        }
    };

    let mut attempts: Vec<_> = ended.iter().map(of_ended).collect();
    let mut main = decisive.or(ended.last()).map(|ended| (ended.attempt, &ended.outcome.layers[..]));
    if let Some(in_hand) = history.unfinished() {
        let layers = in_hand.snapshot.as_ref().map_or(&[][..], Snapshot::layers);
        let afterstates = in_hand.snapshot.as_ref().map_or(0, Snapshot::afterstates);
        let of_planned = in_hand
            .planned
            .filter(|&planned| planned >= afterstates)
            .map_or(String::new(), |planned| format!(" of a planned {planned}"));
        let reached = layers.last().map_or(String::new(), |layer| format!("; {}", safe_in(layer)));
        let reason =
            format!("The {} has decided {afterstates}{of_planned} afterstates{reached}.", in_hand.attempt);
        let report = of_unfinished(in_hand.attempt, reason, afterstates, in_hand.seconds);
        attempts.push(AttemptReport { planned_afterstates: in_hand.planned, ..report });
        main = Some((in_hand.attempt, layers));
    }

    let unsettled = attempts.last().filter(|_| !decision.is_settled()).map(|attempt| attempt.reason.clone());
    let reasons: Vec<_> = [highest_win, lowest_loss].into_iter().flatten().map(explain).collect();
    let mut reasons = [reasons, Vec::from_iter(unsettled)].concat();
    if question.is_for_largest() && lowest_loss.is_none() {
        reasons.push(format!("No game on this board makes a tile above {at_most}."));
    }
    let game = main.and_then(|(attempt, _)| attempt.pass()).map(Into::into);
    let certificates = Vec::from_iter(history.decisive_proofs().map(|proof| CertificateReport {
        path: folder.join(proof.name()).display().to_string(),
        verdict: if proof.is_always { Verdict::Always } else { Verdict::NotAlways },
        target: proof.target,
        choices: proof.choices,
        bytes: proof.bytes,
    }));
    let method = main.map_or(question.method(), |(attempt, _)| attempt.method());
    let is_uncertified =
        history.certificates == Certificates::Every && method == Method::Coarse && decision.is_settled();
    VerdictAnswer {
        decision,
        method,
        certificates,
        why_uncertified: is_uncertified.then_some(NO_COARSE_CERTIFICATE),
        reason: if reasons.is_empty() { "Nothing has been computed.".into() } else { reasons.join(" ") },
        attempts,
        game,
        layers: game.and(main).map(|(_, layers)| layers.to_vec()),
        last_safe_boards: decisive
            .or(ended.last())
            .filter(|_| history.unfinished().is_none())
            .and_then(|ended| ended.outcome.last_safe_boards.clone()),
        line: lowest_loss.and_then(|ended| {
            let rules = question.rules.with_target(ended.attempt.target);
            line_to_show(ended.outcome.line.as_ref()?, &rules, Some(at_least))
        }),
    }
}

fn of_unfinished(attempt: Attempt, reason: String, afterstates: u64, seconds: f64) -> AttemptReport {
    AttemptReport {
        target: attempt.target,
        method: attempt.method(),
        game: attempt.pass().map(Into::into),
        verdict: Verdict::Unknown,
        finished: false,
        reason,
        afterstates,
        planned_afterstates: None,
        seconds: to_milliseconds(seconds),
    }
}

fn of_ended(ended: &Ended) -> AttemptReport {
    let report = of_unfinished(ended.attempt, explain(ended), ended.outcome.afterstates, ended.seconds);
    AttemptReport { verdict: ended.outcome.verdict, finished: true, ..report }
}

fn explain(Ended { attempt, outcome, .. }: &Ended) -> String {
    let last_layer = outcome.layers.last().map_or("it has no layer".into(), safe_in);
    let found = match (outcome.verdict, outcome.finding, attempt.engine) {
        (Verdict::Always, ..) => "found a win against every spawn".into(),
        (Verdict::NotAlways, Some(Finding::EmptyLayer(sum)), _) => {
            format!("found no safe board with the tile sum {sum}, to which the adversary can steer")
        }
        (Verdict::NotAlways, ..) => "found a way for the adversary to win".into(),
        (_, _, Engine::Search { .. }) => "did not settle it".into(),
        (_, Some(Finding::StoppedShort), Engine::Sweep(pass)) if pass.min_mass() > 0 => {
            format!(
                "solved the boards of mass {} or more, which settles nothing about the start: {last_layer}",
                pass.min_mass()
            )
        }
        (_, Some(Finding::StoppedShort), _) => {
            format!("gave up, as safe boards did not die out: {last_layer}")
        }
        (_, Some(Finding::StartSafe), _) => {
            "left the start safe, which proves nothing in a game that favours the player".into()
        }
        (_, _, Engine::Sweep(pass)) if pass.is_restricted() => {
            "found no win within its limits, which does not rule out one beyond them".into()
        }
        _ => "found no win before its horizon, which does not rule out a later one".into(),
    };
    format!("The {attempt} {found}.")
}

fn safe_in(layer: &LayerRecord) -> String {
    format!("{} of {} boards are safe at sum {}", layer.safe, layer.boards, layer.sum)
}
