//! The leader's list of the files that hold the layers' bits: one for each layer and rank.
//!
//! A file is only ever written by the process that began it. So a resumed run adds new files to
//! the layer in hand, and any rank that can see an old file may read it.

use std::collections::BTreeMap;

use runtime::control::{Control, Work};
use runtime::error::Error;
use serde::{Deserialize, Serialize};
use store::{BlockStore, Seal};

use crate::ranks::{Request, Team};

/// A file as a checkpoint lists it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Listed {
    number: u32,
    /// 0 if it serves every layer.
    sum: u64,
    /// The rank that held it last.
    rank: usize,
    seal: Seal,
}

#[derive(Clone, Copy)]
struct File {
    /// `None` for the slices of a batch, which no checkpoint needs.
    sum: Option<u64>,
    rank: usize,
    is_writable: bool,
}

#[derive(Default)]
pub struct Files {
    in_use: BTreeMap<u32, File>,
    /// Those of the last checkpoint, which must stay on disk even when they are not in use.
    listed: Vec<u32>,
    next_number: u32,
}

impl Files {
    /// Gives each file of a checkpoint to a rank that has it, the same as before if possible.
    pub fn restore(
        team: &Team,
        listed: &[Listed],
        folder: &std::path::Path,
        control: &Control,
    ) -> Work<Self> {
        let request = Request::Open(listed.iter().map(|file| (file.number, file.seal)).collect());
        let faults: Vec<Vec<Option<String>>> = team.ask(vec![request; team.ranks()], control)?;
        let (mut files, mut missing) = (Self::default(), Vec::new());
        for (at, file) in listed.iter().enumerate() {
            let mut ranks = (file.rank..file.rank + team.ranks()).map(|rank| rank % team.ranks());
            match ranks.find(|&rank| faults[rank][at].is_none()) {
                Some(rank) => drop(
                    files.in_use.insert(file.number, File { sum: Some(file.sum), rank, is_writable: false }),
                ),
                None => missing.push((file, at)),
            }
            files.listed.push(file.number);
            files.next_number = files.next_number.max(file.number + 1);
        }
        let Some(&(first, at)) = missing.first() else { return Ok(files) };
        if listed.iter().all(|file| file.rank == 0) {
            team.own.window.store.open(first.number, first.seal)?;
        }
        let names = missing
            .iter()
            .map(|(file, _)| format!("{} (rank {})", BlockStore::file_name(file.number), file.rank));
        Err(Error::Failed(format!(
            "no rank has a whole copy of {}. Copy each from the disk of the rank that wrote it into {} on any rank. Here, {}",
            rules::text::join(names, ", "),
            folder.display(),
            faults[0][at].as_deref().unwrap_or_default()
        ))
        .into())
    }

    /// For each rank, the file to which it adds matrices of this layer.
    pub fn for_layer(&mut self, sum: u64, ranks: usize) -> Vec<u32> {
        let open = self.in_use.iter().filter(|(_, file)| file.is_writable && file.sum == Some(sum));
        let open = Vec::from_iter(open.map(|(&number, _)| number));
        if open.is_empty() { self.begin(Some(sum), ranks) } else { open }
    }

    pub fn for_partials(&mut self, ranks: usize) -> Vec<u32> {
        self.begin(None, ranks)
    }

    fn begin(&mut self, sum: Option<u64>, ranks: usize) -> Vec<u32> {
        let numbers = self.next_number..self.next_number + ranks as u32;
        self.in_use.extend(
            numbers.clone().zip(0..).map(|(number, rank)| (number, File { sum, rank, is_writable: true })),
        );
        self.next_number = numbers.end;
        numbers.collect()
    }

    pub fn drop_partials(&mut self) {
        self.in_use.retain(|_, file| file.sum.is_some());
    }

    pub fn drop_above(&mut self, sum: u64) {
        self.in_use.retain(|_, file| file.sum <= Some(sum));
    }

    /// Tells the ranks who holds what, and has them delete what nobody needs.
    pub fn announce(&self, team: &Team, control: &Control) -> Work<()> {
        let holders = self.in_use.iter().map(|(&number, file)| (number, file.rank)).collect();
        team.tell(Request::Files { holders, listed: self.listed.clone() }, control)
    }

    /// Has every rank put its matrices on its disk.
    pub fn seal(&mut self, team: &Team, control: &Control) -> Work<Vec<Listed>> {
        self.drop_partials();
        let of_rank = |rank| self.in_use.iter().filter(move |(_, file)| file.rank == rank);
        let requests =
            (0..team.ranks()).map(|rank| Request::Seal(of_rank(rank).map(|(&number, _)| number).collect()));
        let seals: Vec<Vec<Option<Seal>>> = team.ask(requests.collect(), control)?;
        let files = seals.into_iter().enumerate().flat_map(|(rank, seals)| of_rank(rank).zip(seals));
        Ok(files
            .filter_map(|((&number, file), seal)| {
                Some(Listed { number, sum: file.sum?, rank: file.rank, seal: seal? })
            })
            .collect())
    }

    /// From now on these are the files that must stay.
    pub fn set_listed(&mut self, listed: &[Listed]) {
        self.listed = listed.iter().map(|file| file.number).collect();
    }
}
