//! Ranks as threads, so that the sharing is tested without MPI.

use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use super::crew::Order;
use super::share::deal;
use super::{Estimate, Game, LayerRecord, Pass, PastHorizon, Sweep};
use rules::plain_solver::random_rules;
use rules::{Rules, Setup};
use runtime::control::{Control, Pause};
use runtime::exchange::Exchange;
use store::Folder;

const MEMORY: u64 = 1 << 30;

struct Rank {
    number: usize,
    boxes: Arc<(Barrier, Vec<Mutex<Vec<u64>>>)>,
}

impl Exchange for Rank {
    fn rank(&self) -> usize {
        self.number
    }

    fn ranks(&self) -> usize {
        self.boxes.1.len()
    }

    fn gather(&self, own: u64) -> Vec<u64> {
        *self.boxes.1[self.number].lock().unwrap() = vec![own];
        self.rest();
        let all = self.boxes.1.iter().map(|words| words.lock().unwrap()[0]).collect();
        self.rest();
        all
    }

    fn broadcast(&self, parcels: Vec<(usize, &mut [u64])>) {
        for (from, words) in parcels {
            *self.boxes.1[self.number].lock().unwrap() = words.to_vec();
            self.rest();
            words.copy_from_slice(&self.boxes.1[from].lock().unwrap());
            self.rest();
        }
    }

    fn rest(&self) {
        self.boxes.0.wait();
    }
}

/// Runs `lead` as the first of some ranks.
fn with_ranks<T: Send>(
    ranks: usize,
    checkpoint_every: Duration,
    lead: impl FnOnce(&Control) -> T + Send,
) -> T {
    let boxes = Arc::new((Barrier::new(ranks), (0..ranks).map(|_| Mutex::default()).collect()));
    let control = |number, checkpoint_every| {
        let mut control = Control::new(MEMORY, None, checkpoint_every);
        control.exchange = (ranks > 1).then(|| Arc::new(Rank { number, boxes: boxes.clone() }) as _);
        control
    };
    let pool = || rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    std::thread::scope(|scope| {
        for control in (1..ranks).map(|number| control(number, Duration::MAX)) {
            scope.spawn(move || {
                while let Some(order) = Order::receive(control.team().unwrap()).unwrap() {
                    pool().install(|| order.follow(&control)).unwrap();
                }
            });
        }
        let control = control(0, checkpoint_every);
        let outcome = pool().install(|| lead(&control));
        control.team().inspect(|team| Order::send(*team, None));
        outcome
    })
}

fn sweep(rules: &Rules, pass: Pass) -> Option<Sweep> {
    let game = Game::new(rules, pass).ok()?;
    let estimate = Estimate::new(&game, MEMORY);
    Some(Sweep::new(game, &estimate, MEMORY))
}

fn records(rules: &Rules, pass: Pass, ranks: usize) -> Option<Vec<LayerRecord>> {
    let mut sweep = sweep(rules, pass)?;
    with_ranks(ranks, Duration::MAX, |control| {
        sweep.lead(None, control);
        sweep.advance(control).unwrap().unwrap();
    });
    Some(sweep.records().to_vec())
}

#[test]
fn any_number_of_ranks_finds_the_same_layers() {
    let random = &mut fastrand::Rng::with_seed(20);
    for _ in 0..25 {
        let rules = random_rules(random);
        assert_eq!(
            records(&rules, Pass::WHOLE, random.usize(2..=5)),
            records(&rules, Pass::WHOLE, 1),
            "{:?}",
            rules.setup()
        );
    }
}

#[test]
fn a_pass_goes_on_with_other_ranks() {
    let rules =
        Setup { board: Some("3x4".into()), target: Some(2048), ..Setup::default() }.validate().unwrap();
    let pass =
        Pass { threshold: 16.try_into().ok(), horizon: Some((2056, PastHorizon::Safe)), ..Pass::WHOLE };
    let (directory, expected) = (tempfile::tempdir().unwrap(), records(&rules, pass, 1).unwrap());
    let (folder, mut snapshot) = (Folder::lock(directory.path()).unwrap(), None);
    for ranks in [7, 2, 1, 3].into_iter().cycle() {
        let mut sweep = sweep(&rules, pass).unwrap();
        let step = with_ranks(ranks, Duration::ZERO, |control| {
            snapshot.iter().for_each(|snapshot| sweep.restore(&folder, snapshot, control).unwrap().unwrap());
            sweep.lead(snapshot.as_ref(), control);
            let mut step = sweep.advance(control).unwrap();
            if step == Err(Pause::CheckpointDue) && ranks > 1 {
                control.signalled.store(true, std::sync::atomic::Ordering::Relaxed);
                step = sweep.advance(control).unwrap();
            }
            step
        });
        if step.is_ok() {
            return assert_eq!((sweep.records(), expected.len() > 4), (&expected[..], true));
        }
        snapshot = Some(sweep.save(&folder).unwrap());
    }
}

#[test]
fn shares_are_even_although_groups_are_not() {
    let work: Vec<u64> =
        [1_000_000, 990_000, 0].into_iter().chain((1..200).map(|rank| 60_000 / rank / 100 * 100)).collect();
    for ranks in [2, 3, 16] {
        let blocks = |at: usize| vec![work[at] / 100; 100];
        let size = |(at, range): &(usize, Option<std::ops::Range<usize>>)| {
            range.clone().map_or(work[*at], |range| blocks(*at)[range].iter().sum())
        };
        let loads = Vec::from_iter(
            deal(&work, blocks, ranks).iter().map(|share| share.iter().map(size).sum::<u64>()),
        );
        let total: u64 = work.iter().sum();
        assert_eq!(loads.iter().sum::<u64>(), total);
        assert!(loads.iter().all(|&load| load * (ranks as u64) < total * 11 / 10), "{loads:?}");
    }
}
