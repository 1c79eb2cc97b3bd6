//! What a program that calls the library relies on: progress, cancellation, and errors that it can tell apart.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rules::setting::Settings;
use runtime::control::Task;
use solve2048_library::{
    Contents, Error, Limits, Observer, OddsQuestion, Question, Request, Run, Runner, VerdictQuestion,
};

fn question<Q: Question>(settings: &[(&str, &str)]) -> Result<Q, Error> {
    let mut request = Request::<Q>::default();
    for (key, text) in settings {
        request.set(key, text).map_err(Error::usage)?;
    }
    request.question()
}

struct CancelOnProgress(Arc<AtomicBool>);

impl Observer for CancelOnProgress {
    fn progress(&self, _: &Task, done: u64) {
        self.0.fetch_or(done > 0, Relaxed);
    }
}

#[test]
fn a_caller_sees_progress_and_cancels_and_the_work_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut limits = Limits { threads: Some(1), ..Limits::default() };
    // It only turns a hang into a failure.
    limits.set("time-limit", "60s").unwrap();
    let mut runner = Runner::new(&limits).unwrap();
    runner.observer = Arc::new(CancelOnProgress(runner.cancel.clone()));
    let endless: VerdictQuestion = question(&[("method", "search"), ("target", "256")]).unwrap();

    let report = Run::open(folder.path(), endless, &Default::default()).unwrap().answer(&runner).unwrap();
    assert_eq!((report.stopped.as_deref(), report.is_settled()), (Some("it was interrupted"), false));
    assert!(report.to_json()["attempts"][0]["afterstates"].as_u64() > Some(0));
    assert!(matches!(Contents::read(folder.path()), Ok(Contents::Verdict(run)) if !run.is_finished()));
}

#[test]
fn each_way_to_fail_has_its_own_kind_of_error() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, checkpoint) = (scratch.path(), scratch.path().join("checkpoint.bin"));
    let open = |board| Run::open(folder, question::<OddsQuestion>(&[("board", board)])?, &());

    assert!(matches!(open("9x9"), Err(Error::Usage(_))));
    let held = open("2x2").unwrap();
    assert_eq!(open("2x2").err(), Some(Error::InUse(folder.into())));
    drop(held);
    assert!(matches!(open("2x3"), Err(Error::Occupied { .. })));

    let whole = fs::read(&checkpoint).unwrap();
    fs::write(&checkpoint, &whole[..whole.len() - 1]).unwrap();
    assert!(matches!(open("2x2"), Err(Error::Damaged { path, .. }) if path == checkpoint));

    let later = [&whole[..8], &[99], &whole[9..whole.len() - 32]].concat();
    fs::write(&checkpoint, [&later[..], blake3::hash(&later).as_bytes()].concat()).unwrap();
    assert!(matches!(open("2x2"), Err(Error::NewerFormat { path, .. }) if path == checkpoint));

    fs::write(&checkpoint, whole).unwrap();
    fs::create_dir(folder.join("checkpoint.bin.tmp")).unwrap();
    assert!(matches!(open("2x2"), Err(Error::Io { .. })));
}
