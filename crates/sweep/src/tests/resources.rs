//! Memory, instructions, ranks and interruptions change nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use rules::Rules;
use rules::plain_solver::random_rules;
use runtime::Vectors;
use runtime::cluster::{Cluster, Handler};
use runtime::control::{Control, Pause, Stop, Work};
use runtime::error::Error;
use store::{BlockStore, Folder};

use super::{AMPLE, coarse, exact, pruned, records, rules, run, sweep, sweep_with};
use crate::cost::Budget;
use crate::layout::Bits;
use crate::ranks::Fault;
use crate::{Estimate, Follower, Game, LayerRecord, Pass, PastHorizon, Snapshot, Sweep};

/// Every matrix and most move tables go to the disk, each batch is one material, and the larger materials are cut.
const MEAGRE: Budget = Budget {
    threads: 2,
    scratch_bytes: 20_000,
    table_bytes: 1 << 18,
    own_bytes: 0,
    copy_bytes: 1 << 16,
    fetched_bytes: 1 << 16,
    mirrors: false,
    batch_boards: 1,
    audit_boards: 500,
    audit_takes_scratch: true,
    ..AMPLE
};

fn games(random: &mut Rng, random_games: usize) -> Vec<(Rules, Pass)> {
    let mut games = vec![
        (rules("3x3", 128), coarse(8, 136).down_to(120)),
        (rules("3x4", 1024), pruned(coarse(8, 1026).down_to(1018))),
        (rules("4x4", 32768), pruned(coarse(8, 32770).down_to(32766))),
        (rules("2x4", 32), exact(None, Some(8)).down_to(50)),
        (rules("4x4", 16), pruned(exact(None, Some(8)).down_to(76))),
    ];
    let small = std::iter::repeat_with(|| random_rules(random)).filter(|rules| rules.shape.cells() <= 6);
    for rules in small.take(random_games) {
        games.push((rules.with_target(rules.target.doubled()), coarse(8, 3 * rules.target.value())));
        games.push((rules, Pass::WHOLE));
    }
    games.retain(|(rules, pass)| {
        Game::new(rules, *pass).is_ok() && (pass.threshold().is_none() || rules.player == rules::Player::Best)
    });
    games
}

#[test]
fn the_disk_slices_and_the_portable_path_change_nothing() {
    for (rules, pass) in games(&mut Rng::with_seed(11), 20) {
        let (meagre, _folder) = sweep_with(&rules, pass, (MEAGRE, Vectors::PORTABLE)).unwrap();
        assert_eq!(records(meagre), records(sweep(&rules, pass).unwrap()), "{:?}", rules.setup());
    }
}

#[test]
fn in_its_least_memory_a_pass_takes_new_budgets_and_gives_the_same_digests() {
    let (rules, pass) = (rules("3x4", 32), pruned(exact(Some((64, PastHorizon::Lost)), None)));
    let (game, root) = (Game::new(&rules, pass).unwrap(), tempfile::tempdir().unwrap());
    let estimate = Estimate::new(&game, false);
    let control =
        Control::new(estimate.least_memory(rayon::current_num_threads() as u64, 1), None, Duration::MAX);
    let mut meagre = Sweep::start(game, &estimate, &Folder::look_at(root.path()), None, &control).unwrap();
    let mut scratch_bytes = BTreeSet::new();
    run(&mut meagre, |sweep, _| _ = scratch_bytes.insert(sweep.team.own.budget().scratch_bytes));
    assert!(scratch_bytes.len() > 3, "{scratch_bytes:?}");
    let digests =
        |records: &[LayerRecord]| Vec::from_iter(records.iter().map(|record| record.digest.clone()));
    assert_eq!(digests(meagre.records()), digests(&records(sweep(&rules, pass).unwrap())));
}

#[test]
fn a_layer_of_many_materials_keeps_in_its_caches_what_one_material_leads_to() {
    let pass = pruned(exact(Some((576, PastHorizon::Safe)), Some(64)));
    let budget = Estimate::new(&Game::new(&rules("4x4", 512), pass).unwrap(), false).budget(12 << 30, 2, 1);
    // The largest material takes 1.65 GiB, and leads to about one and a half times as much.
    assert!(budget.own_bytes.min(budget.copy_bytes) > 5 << 29, "{budget:?}");
}

/// Ranks as threads. Each has a folder of its own, in place of the one that the leader names.
struct Threads {
    rank: usize,
    handlers: Arc<Vec<Mutex<Option<Handler>>>>,
    root: PathBuf,
    calls: Arc<AtomicU64>,
}

fn folder_of(root: &Path, rank: usize) -> PathBuf {
    root.join(format!("rank-{rank}"))
}

impl Cluster for Threads {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.handlers.len()
    }

    fn call(&self, rank: usize, mut request: Vec<u8>) -> Vec<u8> {
        let [named, own] =
            [0, rank].map(|rank| folder_of(&self.root, rank).into_os_string().into_encoded_bytes());
        if let Some(at) = request.windows(named.len()).position(|window| window == named) {
            request[at..][..own.len()].copy_from_slice(&own);
        }
        self.calls.fetch_add(u64::from(self.rank > 0), Relaxed);
        let handler = self.handlers[rank].lock().unwrap().clone().unwrap();
        std::thread::spawn(move || handler(request)).join().unwrap()
    }

    fn serve(&self, handler: Option<Handler>) {
        *self.handlers[self.rank].lock().unwrap() = handler;
    }
}

/// One command's worth of a pass.
struct Launch<'a> {
    game: &'a (Rules, Pass),
    root: &'a Path,
    ranks: usize,
    budget: Budget,
}

type Outcome = (Result<Vec<LayerRecord>, Snapshot>, u64);

impl Launch<'_> {
    /// Saves after so many steps, or gives the records at the end. Also gives the fetches of the ranks that follow.
    fn run(&self, from: Option<&Snapshot>, steps: usize) -> Work<Outcome> {
        self.run_with_fault(from, steps, None)
    }

    /// The fault is in the first rank alone.
    fn run_with_fault(&self, from: Option<&Snapshot>, steps: usize, fault: Option<Fault>) -> Work<Outcome> {
        let (handlers, calls) = (
            Arc::new(Vec::from_iter((0..self.ranks).map(|_| Mutex::default()))),
            Arc::<AtomicU64>::default(),
        );
        let cluster = |rank| {
            Arc::new(Threads {
                rank,
                handlers: handlers.clone(),
                root: self.root.into(),
                calls: calls.clone(),
            }) as _
        };
        (1..self.ranks).for_each(|rank| Follower::serve(&cluster(rank), Arc::default(), |_, _| Ok(())));
        let mut control = Control::new(u64::MAX, None, Duration::ZERO);
        control.cluster = (self.ranks > 1).then(|| cluster(0));
        let (folder, game) =
            (Folder::lock(&folder_of(self.root, 0))?, Game::new(&self.game.0, self.game.1).unwrap());
        let mut sweep = Sweep::new(game, folder.path(), (self.budget, Vectors::detect()), false, &control)?;
        *sweep.team.own.fault.lock().unwrap() = fault;
        from.map_or(Ok(()), |snapshot| sweep.restore(&folder, snapshot, &control))?;
        let mut outcome = None;
        for _ in 0..steps {
            match sweep.advance(&control) {
                Err(Stop::Paused(Pause::CheckpointDue)) => continue,
                ended => outcome = Some(ended.map(|_| sweep.records().to_vec())?),
            }
            break;
        }
        let outcome = match outcome {
            Some(records) => sweep.delete_layers(&control).map(|()| Ok(records))?,
            None => sweep
                .save(&folder, &control)
                .and_then(|saved| sweep.committed(&saved, &control).map(|()| Err(saved)))?,
        };
        handlers.iter().for_each(|handler| *handler.lock().unwrap() = None);
        Ok((outcome, calls.load(Relaxed)))
    }
}

fn layer_files(root: &Path, rank: usize) -> Vec<PathBuf> {
    let folder = folder_of(root, rank);
    BlockStore::files_in(&folder).into_iter().map(|file| folder.join(BlockStore::file_name(file))).collect()
}

#[test]
fn ranks_change_nothing_and_leave_no_file() {
    let (random, mut fetches) = (&mut Rng::with_seed(12), 0);
    for game in games(random, 6) {
        let (root, expected) = (tempfile::tempdir().unwrap(), records(sweep(&game.0, game.1).unwrap()));
        let launch = Launch {
            game: &game,
            root: root.path(),
            ranks: random.usize(2..=5),
            budget: [AMPLE, MEAGRE][random.usize(..2)],
        };
        let (outcome, calls) = launch.run(None, usize::MAX).unwrap();
        assert_eq!(outcome.unwrap(), expected, "{:?}", game.0.setup());
        assert!((0..launch.ranks).all(|rank| layer_files(root.path(), rank).is_empty()));
        fetches += calls;
    }
    assert!(fetches > 500, "{fetches}");
}

#[test]
fn ranks_that_share_the_audit_catch_a_fault_in_one_of_them() {
    let game = (rules("3x3", 128), coarse(8, 136).down_to(120));
    for (budget, wrong) in [(AMPLE, Bits::Lost), (MEAGRE, Bits::Safe)] {
        let root = tempfile::tempdir().unwrap();
        let launch = Launch { game: &game, root: root.path(), ranks: 3, budget };
        let fault: Fault =
            Box::new(move |_, _, bits| if let Bits::Mixed(_) = bits { wrong.clone() } else { bits });
        let outcome = launch.run_with_fault(None, usize::MAX, Some(fault));
        assert!(
            matches!(outcome, Err(Stop::Failed(Error::Contradiction(what))) if what.contains("the audit failed"))
        );
    }
}

#[test]
fn a_sweep_that_is_stopped_inside_its_layers_gives_the_same_records() {
    let (game, root) = ((rules("2x4", 64), coarse(16, 80)), tempfile::tempdir().unwrap());
    let (expected, mut snapshot, mut stops) = (records(sweep(&game.0, game.1).unwrap()), None, 0);
    loop {
        // The ranks only grow in number, so every file stays within reach.
        let launch = Launch {
            game: &game,
            root: root.path(),
            ranks: 1 + stops / 5,
            budget: Budget { batch_boards: 1, ..[AMPLE, MEAGRE][stops % 2] },
        };
        match launch.run(snapshot.as_ref(), 7).unwrap().0 {
            Ok(records) => break assert_eq!(records, expected),
            Err(saved) => (snapshot, stops) = (Some(saved), stops + 1),
        }
    }
    assert!(stops > 10, "{stops} stops in {} layers", expected.len());
}

#[test]
fn ranks_share_the_disk_and_fewer_go_on_once_they_have_the_files() {
    let (game, root) = (
        (rules("3x3", 64), exact(Some((120, PastHorizon::Safe)), None).down_to(100)),
        tempfile::tempdir().unwrap(),
    );
    let launch = |ranks| Launch { game: &game, root: root.path(), ranks, budget: AMPLE };
    let snapshot = launch(4).run(None, 6).unwrap().0.unwrap_err();
    let bytes = [0, 1, 2, 3].map(|rank| {
        layer_files(root.path(), rank).iter().map(|file| file.metadata().unwrap().len()).sum::<u64>()
    });
    assert!(bytes.iter().all(|&own| 0 < own && 5 * own < 2 * bytes.iter().sum::<u64>()), "{bytes:?}");

    let Err(Stop::Failed(error)) = launch(2).run(Some(&snapshot), 1) else { panic!("files are missing") };
    for file in [2, 3].into_iter().flat_map(|rank| layer_files(root.path(), rank)) {
        assert!(error.to_string().contains(file.file_name().unwrap().to_str().unwrap()), "{error}");
        fs::copy(&file, folder_of(root.path(), 1).join(file.file_name().unwrap())).unwrap();
    }
    assert_eq!(
        launch(2).run(Some(&snapshot), usize::MAX).unwrap().0.unwrap(),
        records(sweep(&game.0, game.1).unwrap())
    );
}

#[test]
fn a_missing_or_damaged_matrix_is_an_error_that_names_its_file() {
    let game = (rules("3x3", 64), exact(Some((120, PastHorizon::Safe)), None).down_to(100));
    let damages: [fn(&Path, Vec<u8>); 3] = [
        |file, _| fs::remove_file(file).unwrap(),
        |file, bytes| fs::write(file, &bytes[..bytes.len() - 1]).unwrap(),
        |file, mut bytes| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
            fs::write(file, bytes).unwrap();
        },
    ];
    for damage in damages {
        let root = tempfile::tempdir().unwrap();
        let launch = Launch { game: &game, root: root.path(), ranks: 1, budget: AMPLE };
        let snapshot = launch.run(None, 5).unwrap().0.unwrap_err();
        let file = layer_files(root.path(), 0).into_iter().max().unwrap();
        damage(&file, fs::read(&file).unwrap());
        let outcome = launch.run(Some(&snapshot), usize::MAX).map(drop);
        assert!(
            matches!(&outcome, Err(Stop::Failed(Error::Damaged { path, .. })) if *path == file),
            "{outcome:?}"
        );
    }
}
