//! What a sweep needs of a cluster. Every rank makes the same calls in the same order.

use crate::stop::{Pause, Step};

/// A failure inside any call ends the whole job, so none returns an error.
pub trait Exchange: Send + Sync {
    fn rank(&self) -> usize;

    fn ranks(&self) -> usize;

    /// Every rank's word, by rank.
    fn gather(&self, own: u64) -> Vec<u64>;

    /// Makes each parcel's words on every rank what they are on the rank that it names. They travel side by side.
    fn broadcast(&self, parcels: Vec<(usize, &mut [u64])>);

    /// Returns once every rank has called it, and leaves the processor free until then.
    fn rest(&self);
}

impl dyn Exchange + '_ {
    /// Every rank's list, by rank.
    pub fn gather_lists(&self, own: &[u64]) -> Vec<Vec<u64>> {
        let list = |(rank, length): (usize, u64)| {
            if rank == self.rank() { own.to_vec() } else { vec![0; length as usize] }
        };
        let mut lists = Vec::from_iter(self.gather(own.len() as u64).into_iter().enumerate().map(list));
        self.broadcast(lists.iter_mut().map(Vec::as_mut_slice).enumerate().collect());
        lists
    }
}

/// Pauses every rank if one must, and for the weightiest of their reasons.
pub fn agree<T>(team: Option<&dyn Exchange>, own: Step<T>) -> Step<T> {
    let Some(team) = team else { return own };
    let code = match own {
        Ok(_) => 0,
        Err(Pause::CheckpointDue) => 1,
        Err(Pause::TimeLimit) => 2,
        Err(Pause::Signal) => 3,
        Err(Pause::Memory(bytes)) => bytes.max(4),
    };
    match team.gather(code).into_iter().max().unwrap_or(code) {
        0 => own,
        1 => Err(Pause::CheckpointDue),
        2 => Err(Pause::TimeLimit),
        3 => Err(Pause::Signal),
        bytes => Err(Pause::Memory(bytes)),
    }
}
