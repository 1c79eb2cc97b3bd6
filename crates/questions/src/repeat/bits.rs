//! Where the bits of layers are held. With room, the layer in hand and those within one spawn of it are all in
//! memory. Otherwise only one finished layer is, and the layer in hand passes by from a file, a piece at a time.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;
use runtime::control::{Step, Work, lock};
use runtime::error::{Error, Result};

/// The finished layers that are in memory.
pub struct Shelf {
    by_sum: BTreeMap<u64, Vec<u64>>,
    /// If there is room for only one layer: the words of the widest.
    only_room: Option<usize>,
}

impl Shelf {
    pub fn new(only_room: Option<usize>) -> Self {
        Self { by_sum: BTreeMap::new(), only_room }
    }

    pub fn has(&self, sum: u64) -> bool {
        self.by_sum.contains_key(&sum)
    }

    pub fn get(&self, sum: u64) -> &[u64] {
        &self.by_sum[&sum]
    }

    pub fn put(&mut self, sum: u64, words: Vec<u64>) {
        self.by_sum.insert(sum, words);
    }

    pub fn drop_above(&mut self, sum: u64) {
        self.by_sum.retain(|&held, _| held <= sum);
    }

    /// Zeroed words for another layer. If there is room for only one, they take the place of the one that is held.
    pub fn make_room(&mut self, count: usize) -> Vec<u64> {
        let Some(widest) = self.only_room else { return vec![0; count] };
        // The same memory is used again, since the allocator might keep the old while it hands out the new.
        let mut words =
            self.by_sum.pop_first().map_or_else(|| Vec::with_capacity(widest), |(_, words)| words);
        words.clear();
        words.resize(count, 0);
        words
    }

    /// A place for the layer in hand. `folder` is needed if there is room for only one layer.
    pub fn draft(&mut self, count: usize, folder: Option<&Path>) -> Result<Draft> {
        let Some(folder) = folder.filter(|_| self.only_room.is_some()) else {
            return Ok(Draft::Memory(vec![0; count]));
        };
        let file =
            tempfile::tempfile_in(folder).and_then(|file| file.set_len(8 * count as u64).map(|()| file));
        let file = Mutex::new(file.map_err(Error::io("write in", folder))?);
        Ok(Draft::Disk { file, folder: folder.into(), count })
    }
}

/// The layer in hand.
pub enum Draft {
    Memory(Vec<u64>),
    /// The file has no name, so it vanishes however the process ends.
    Disk {
        file: Mutex<File>,
        folder: PathBuf,
        count: usize,
    },
}

impl Draft {
    /// Lets all threads change the words of each piece.
    pub fn change(
        &mut self,
        pieces: &[Range<usize>],
        change: &(dyn Fn(usize, &mut [u64]) -> Step<()> + Sync),
    ) -> Work<()> {
        match self {
            Self::Memory(words) => {
                let mut rest = &mut words[..];
                let cut = pieces
                    .iter()
                    .map(|piece| rest.split_off_mut(..piece.len()).expect("they fill the layer"));
                Ok(Vec::from_iter(cut)
                    .into_par_iter()
                    .enumerate()
                    .try_for_each(|(at, words)| change(at, words))?)
            }
            Self::Disk { file, folder, .. } => pieces.par_iter().enumerate().try_for_each(|(at, piece)| {
                let mut words = vec![0u64; piece.len()];
                at_word(file, piece.start, |file| file.read_exact(cast_slice_mut(&mut words)))
                    .map_err(Error::io("read in", folder))?;
                change(at, &mut words)?;
                at_word(file, piece.start, |file| file.write_all(cast_slice(&words)))
                    .map_err(Error::io("write in", folder))?;
                Ok(())
            }),
        }
    }

    pub fn into_words(self, shelf: &mut Shelf) -> Result<Vec<u64>> {
        match self {
            Self::Memory(words) => Ok(words),
            Self::Disk { file, folder, count } => {
                let mut words = shelf.make_room(count);
                at_word(&file, 0, |file| file.read_exact(cast_slice_mut(&mut words)))
                    .map_err(Error::io("read in", &folder))?;
                Ok(words)
            }
        }
    }
}

fn at_word(file: &Mutex<File>, word: usize, act: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut file = lock(file);
    file.seek(SeekFrom::Start(8 * word as u64))?;
    act(&mut file)
}
