//! What a program that calls the library relies on.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use solve2048_library::answers::Odds;
use solve2048_library::runs::{Askable, OddsQuestion, Run};
use solve2048_library::settings::Setup;
use solve2048_library::{
    Advisor, Check, Error, Grid, Loss, Method, Move, Objective, PastHorizon, Player, Question, SpawnCells,
    Verdict, check, check_within,
};

#[test]
fn a_caller_sees_progress_and_cancels_and_the_work_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let cancel = Arc::new(AtomicBool::new(false));
    // The time limit only turns a hang into a failure.
    let endless =
        Question::new().method(Method::Search).target(256).threads(1).time_limit(Duration::from_secs(60));
    let watched = endless.cancel_on(cancel.clone()).on_progress(move |now| {
        cancel.fetch_or(now.done > 0, Relaxed);
    });

    let report = watched.verdict_report(&folder).unwrap();
    assert_eq!((report.stopped.as_deref(), report.is_settled()), (Some("it was interrupted"), false));
    let settled = report.answer.attempts[0].afterstates;
    assert!(settled > 0);
    assert!(watched.verdict_report(&folder).unwrap().answer.attempts[0].afterstates >= settled);
}

#[test]
fn each_typed_setting_asks_what_its_flag_asks() {
    let folder = tempfile::tempdir().unwrap();
    let small = Question::new().board(2, 3).target(16).memory(1 << 30);
    let varied = small.clone().spawn([(2, 3.0), (8, 1.0)]).spawn_cells(SpawnCells::Border).start_tiles(1);
    let pressed = small.clone().spawn_sequence([2, 4]).player(Player::Keys(vec![Move::Left, Move::Up]));
    let line = Question::new().start_at(Grid::from_rows(&[[2, 0, 4]]).unwrap()).largest();
    for (plan, flags) in [
        (
            varied.loss(Loss::BoardFull).grow(5).plan_odds(&folder),
            "odds --board 2x3 --target 16 --spawn 2:0.75,8:0.25 --spawn-cells border --start-tiles 1 --loss board-full --grow 5",
        ),
        (pressed.plan_odds(&folder), "odds --board 2x3 --target 16 --spawn-sequence 2,4 --player left,up"),
        (small.clone().objective(Objective::Score).plan_odds(&folder), "odds --board 2x3 --objective score"),
        (small.clone().max_sum(20).plan_count(&folder), "count --board 2x3 --target 16 --max-sum 20"),
        (line.plan_verdict(&folder), "verdict --board 1x3 --largest --from '2 . 4'"),
        (
            small.horizon(40, PastHorizon::Lost).plan_verdict(&folder),
            "verdict --board 2x3 --target 16 --method sweep --horizon 40 --past-horizon lost",
        ),
    ] {
        assert_eq!(plan.unwrap().command, format!("solve2048 {flags}"));
    }
}

#[test]
fn every_kind_of_question_has_its_typed_answer() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = |name| scratch.path().join(name);
    // By config keys, as programs for earlier releases ask.
    let question = Question::new().set("board", "2x2").set("target", 16);

    let guaranteed = question.guaranteed_tile(folder("largest")).unwrap();
    assert_eq!((guaranteed.start().value(), guaranteed.end().value()), (8, 8));
    assert_eq!(question.clone().certificate(false).verdict(folder("bare")), Ok(Verdict::NotAlways));
    assert!(matches!(check(folder("bare/not-always-16.cert")), Err(Error::Usage(_))));
    assert_eq!(check(folder("largest/always-8.cert")).unwrap().verdict, Verdict::Always);
    assert!(matches!(check_within(folder("largest/result.json"), 1 << 30), Ok(Check::Invalid(_))));

    let exact = question.odds(folder("odds")).unwrap().unwrap();
    let narrow = question.clone().grow(2);
    assert!(matches!(narrow.odds(folder("grown")), Err(Error::Usage(_))));
    let bound = narrow.odds_report(folder("grown")).unwrap().answer.odds;
    assert!(matches!(bound, Odds::LowerBound { probability_at_least: Some(least), .. } if least <= exact));

    assert_eq!(question.count(folder("count")).unwrap().answer.layers[0].sum, 4);
    let largest = question.best_case(folder("limits")).unwrap().answer.largest_tile;
    assert_eq!(largest.map(u64::from), Some(32));
}

#[test]
fn each_way_to_fail_has_its_own_kind_of_error() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let checkpoint = folder.join("checkpoint.bin");
    let ask = |rows, columns| Question::new().board(rows, columns).odds(folder);

    assert!(matches!(ask(9, 9), Err(Error::Usage(_))));
    let setup = Setup { board: Some("2x2".into()), ..Setup::default() };
    let held =
        Run::open(folder, OddsQuestion::new(&setup, &Default::default()).unwrap(), &Default::default())
            .unwrap();
    assert_eq!(ask(2, 2), Err(Error::InUse(folder.into())));
    drop(held);
    assert!(matches!(ask(2, 3), Err(Error::Occupied { .. })));

    let whole = fs::read(&checkpoint).unwrap();
    fs::write(&checkpoint, &whole[..whole.len() - 1]).unwrap();
    assert!(matches!(ask(2, 2), Err(Error::Damaged { path, .. }) if path == checkpoint));

    let later = [&whole[..8], &[99], &whole[9..whole.len() - 32]].concat();
    fs::write(&checkpoint, [&later[..], blake3::hash(&later).as_bytes()].concat()).unwrap();
    assert!(matches!(ask(2, 2), Err(Error::NewerFormat { path, .. }) if path == checkpoint));

    fs::write(&checkpoint, whole).unwrap();
    fs::create_dir(folder.join("checkpoint.bin.tmp")).unwrap();
    assert!(matches!(ask(2, 2), Err(Error::Io { .. })));
}

#[test]
fn a_position_that_does_not_suit_the_run_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    Question::new().board(2, 2).target(16).odds(&folder).unwrap();
    let wide = Grid::from_rows(&[[2, 4, 8], [0, 0, 2]]).unwrap();
    assert!(matches!(Advisor::open(&folder).unwrap().advise(&wide), Err(Error::Usage(_))));
    for rows in [vec![vec![2, 3]], vec![vec![2, 4], vec![2]], vec![]] {
        assert_eq!(Grid::from_rows(&rows).unwrap_err().key, "position");
    }
}
