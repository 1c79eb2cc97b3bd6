use super::*;
use solve2048_expectimax::Tally;

type Outcome = (Option<Worth>, Vec<(u64, u64, Option<Tally>)>);

fn outcome(Snapshot { answer, layers, .. }: &Snapshot) -> Outcome {
    (*answer, layers.iter().map(|layer| (layer.sum, layer.boards, layer.tally)).collect())
}

/// With room, the wider layers of most of these are dense. With a mebibyte, they are sorted and go to the disk.
fn games() -> Vec<(Rules, Goal)> {
    let moving_tile = [
        ("board", "3x4"),
        ("formation", "0000000000ff"),
        ("seeds", "1000000f00ff"),
        ("target", "16"),
        ("horizon", "40"),
    ];
    vec![
        (classic("1x14", 16), Goal::Probability),
        (classic("4x4", 8), Goal::Probability),
        (classic("3x4", 16), Goal::Probability),
        (classic("3x3", 64), Goal::Grown { width: 500 }),
        (rules_of(&moving_tile), Goal::Probability),
        (classic("4x4", 64), Goal::Count { max_sum: Some(34) }),
        (classic("2x3", 4), Goal::Score),
    ]
}

#[test]
fn threads_and_memory_change_no_bit() {
    for (rules, goal) in games() {
        let outcome =
            |threads, spare| outcome(&run_with(&rules, goal != Goal::Score, goal, threads, spare).snapshot);
        let roomy = outcome(1, 1 << 30);
        for (threads, spare) in [(3, 1 << 30), (1, 1400 << 10)] {
            assert_eq!(outcome(threads, spare), roomy, "{:?}", rules.setup());
        }
    }
}

#[test]
fn stops_in_the_middle_of_layers_change_no_bit() {
    let line = rules_of(&[("board", "1x12"), ("target", "64"), ("spawn-sequence", "2,2,4")]);
    let (mut in_listing, mut in_solving) = (0, 0);
    for (rules, goal) in games().into_iter().chain([(line, Goal::Probability)]) {
        let (directory, problem) =
            (tempfile::tempdir().unwrap(), Problem::new(&rules, goal != Goal::Score, goal).unwrap());
        let (folder, mut committed, mut limit) =
            (Folder::lock(directory.path()).unwrap(), Snapshot::default(), 2.0);
        while !committed.is_finished(goal) {
            // The limit grows, so that the run ends however slow the machine is.
            limit *= 1.15;
            let control = Control::new(
                base_bytes(1) + (4 << 20),
                Some(Duration::from_secs_f64(limit / 1e3)),
                Duration::MAX,
            );
            let mut snapshot = committed.clone();
            let commit = &mut |snapshot: &Snapshot| {
                committed = snapshot.clone();
                Ok(())
            };
            let _paused = step_of(solve(&problem, &mut snapshot, &folder, &control, commit)).unwrap();
            let unfinished = committed.unfinished.as_ref();
            in_listing += u32::from(unfinished.is_some_and(|work| !work.gathering.runs.is_empty()));
            in_solving += u32::from(unfinished.is_some() && committed.is_listed);
        }
        committed.answer = committed.answer.map(|worth| committed.proved(&problem, worth));
        assert_eq!(
            outcome(&committed),
            outcome(&run_with(&rules, goal != Goal::Score, goal, 1, 1 << 30).snapshot)
        );
    }
    assert!(in_listing > 0 && in_solving > 0, "{in_listing} {in_solving}");
}

#[test]
fn a_board_that_is_missing_from_its_layer_is_an_error() {
    // The layers of the first are hashed, and those of the second dense.
    for (rules, width) in [(classic("2x3", 32), 20), (classic("3x3", 64), 4000)] {
        let directory = tempfile::tempdir().unwrap();
        let (folder, mut snapshot) = (Folder::lock(directory.path()).unwrap(), Snapshot::default());
        let go = |goal, snapshot: &mut Snapshot| {
            let problem = Problem::new(&rules, true, goal).unwrap();
            step_of(solve(&problem, snapshot, &folder, &Control::unlimited(), &mut |_| Ok(())))
        };
        go(Goal::Grown { width }, &mut snapshot).unwrap().unwrap();
        snapshot.answer = None;
        // The widest layer stays solved, so that the first look-ups go to it.
        let widest = (0..snapshot.layers.len()).max_by_key(|&at| snapshot.layers[at].boards).unwrap();
        snapshot.layers[..widest].iter_mut().for_each(|layer| layer.values = None);
        assert!(go(Goal::Probability, &mut snapshot).unwrap_err().to_string().contains("missing"));
    }
}
