//! The leader's hold on all the ranks, itself included.

use std::path::Path;
use std::sync::{Arc, Mutex};

use runtime::Vectors;
use runtime::cluster::Cluster;
use runtime::control::{Control, Pause, Stop, Work, lock};
use serde::de::DeserializeOwned;

use super::messages::{Order, Request, decode, encode, unwrap, wrap};
use super::rank::Rank;
use crate::cost::Budget;
use crate::game::Game;

pub struct Team {
    pub own: Arc<Rank>,
    cluster: Option<Arc<dyn Cluster>>,
    /// What the other ranks have yet to be told.
    unsent: Mutex<Vec<Request>>,
}

impl Team {
    pub fn begin(
        game: Game,
        folder: &Path,
        budget: Budget,
        vectors: Vectors,
        control: &Control,
    ) -> Work<Self> {
        let order = Order {
            version: env!("CARGO_PKG_VERSION").into(),
            setup: game.rules.setup(),
            pass: game.pass,
            folder: folder.into(),
            budget,
            memory: control.memory,
            threads: rayon::current_num_threads(),
            time_left: control.time_left(),
        };
        let cluster = control.cluster.clone();
        let own = Arc::new(Rank::new(game, folder, budget, vectors, cluster.clone())?);
        let team = Self { own, cluster, unsent: Mutex::default() };
        if let Some(cluster) = &team.cluster {
            let own = team.own.clone();
            cluster.serve(Some(Arc::new(move |request| {
                wrap(decode(&request).and_then(|request| own.serve(request)))
            })));
            let order = serde_json::to_string(&order).map_err(runtime::error::Error::usage)?;
            team.ask::<()>(vec![Request::Begin(order); team.ranks()], control)?;
        }
        Ok(team)
    }

    pub fn ranks(&self) -> usize {
        self.cluster.as_ref().map_or(1, |cluster| cluster.ranks())
    }

    /// Has every rank do the same: the leader now, and the others ahead of their next request, which saves a wait.
    pub fn tell(&self, request: Request, control: &Control) -> Work<()> {
        if self.ranks() > 1 {
            let mut unsent = lock(&self.unsent);
            // By an outdated list, a rank would delete the newest files from a shared disk.
            if matches!(request, Request::Files { .. }) {
                unsent.retain(|earlier| !matches!(earlier, Request::Files { .. }));
            }
            unsent.push(request.clone());
        }
        self.own.answer(request, control).map(drop)
    }

    /// Waits until every rank has done what it was told.
    pub fn flush(&self, control: &Control) -> Work<()> {
        self.ask::<()>(vec![Request::InOrder(Vec::new()); self.ranks()], control).map(drop)
    }

    /// Gives each rank its request, and waits for all. A failure counts before a pause.
    pub fn ask<T: DeserializeOwned>(&self, mut requests: Vec<Request>, control: &Control) -> Work<Vec<T>> {
        let (others, own) = (requests.split_off(1), requests.remove(0));
        let unsent = std::mem::take(&mut *lock(&self.unsent));
        let after_unsent = &|request| match unsent.is_empty() {
            true => request,
            false => Request::InOrder(unsent.iter().cloned().chain([request]).collect()),
        };
        let mut answers = std::thread::scope(|scope| {
            let call = |rank, request: &Request| {
                unwrap(
                    rank,
                    self.cluster.as_ref().expect("there are other ranks").call(rank, encode(request)),
                )
            };
            let calls = Vec::from_iter(
                (1..)
                    .zip(others)
                    .map(|(rank, request)| scope.spawn(move || call(rank, &after_unsent(request)))),
            );
            let own = self.own.answer(own, control);
            if let Err(Stop::Paused(Pause::Signal)) = own {
                (1..self.ranks()).for_each(|rank| drop(call(rank, &Request::Interrupt)));
            }
            Vec::from_iter(
                [own]
                    .into_iter()
                    .chain(calls.into_iter().map(|call| call.join().expect("a call does not panic"))),
            )
        });
        if let Some(failed) = answers.iter().position(|answer| matches!(answer, Err(Stop::Failed(_)))) {
            answers.swap(0, failed);
        }
        answers.into_iter().map(|answer| decode(&answer?)).collect()
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        self.cluster.iter().for_each(|cluster| cluster.serve(None));
    }
}
