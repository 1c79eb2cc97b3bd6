//! Saves a pass and takes it up again. The matrices on disk are the checkpoint, so saving writes
//! only those that are not there yet, and the layers' indexes.

use std::collections::btree_map::Entry;
use std::io;

use runtime::control::{Control, Work};
use serde::{Deserialize, Serialize};
use store::{Folder, Part};

use super::files::{Files, Listed};
use super::{Sweep, released};
use crate::layers::{Layer, LayerRecord};
use crate::ranks::Request;

/// Far more than any index takes. It keeps a forged length from claiming all memory.
const MOST_INDEX_BYTES: usize = u32::MAX as usize;

/// A stored format: see `docs/formats.md` before changing a field.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub records: Vec<LayerRecord>,
    pub decided: u64,
    /// The index of each layer that is held, the one in hand included, by sum.
    indexes: Vec<(u64, Part)>,
    files: Vec<Listed>,
    /// Layers as a release stored them, which are converted when the pass goes on.
    pub(super) released: released::Layers,
}

impl Snapshot {
    pub fn has_every_layer(&self) -> bool {
        let mut sums =
            self.indexes.iter().map(|&(sum, _)| sum).chain(self.released.iter().map(|&(sum, _)| sum));
        self.records.first().is_none_or(|top| sums.any(|sum| sum == top.sum))
    }

    pub fn parts(&self) -> Vec<Part> {
        let parts = self.indexes.iter().chain(self.released.iter().flat_map(|(_, parts)| parts));
        parts.map(|(_, part)| part.clone()).collect()
    }

    pub(super) fn is_of_a_release(&self) -> bool {
        !self.released.is_empty()
    }
}

impl Sweep {
    pub fn save(&mut self, folder: &Folder, control: &Control) -> Work<Snapshot> {
        let files = self.files.seal(&self.team, control)?;
        let write = |layer: &Layer| {
            folder.write_part(|mut out| {
                bincode::serde::encode_into_std_write(layer, &mut out, encoding())
                    .map(drop)
                    .map_err(io::Error::other)
            })
        };
        for layer in self.team.own.window.layers() {
            if let Entry::Vacant(unsaved) = self.saved_indexes.entry(layer.sum) {
                unsaved.insert(write(&layer)?);
            }
        }
        let mut indexes = Vec::from_iter(self.saved_indexes.clone());
        if let Some(layer) = &self.in_hand {
            indexes.push((layer.sum, write(layer)?));
        }
        Ok(Snapshot {
            records: self.records.clone(),
            decided: self.decided,
            indexes,
            files,
            released: Vec::new(),
        })
    }

    /// Once a checkpoint holds this snapshot, deletes the files that only the checkpoint before it needed.
    pub fn committed(&mut self, snapshot: &Snapshot, control: &Control) -> Work<()> {
        self.files.set_listed(&snapshot.files);
        self.files.announce(&self.team, control)?;
        self.team.flush(control)
    }

    pub(crate) fn restore(&mut self, folder: &Folder, snapshot: &Snapshot, control: &Control) -> Work<()> {
        (self.records, self.decided) = (snapshot.records.clone(), snapshot.decided);
        self.files = Files::restore(&self.team, &snapshot.files, folder.path(), control)?;
        for (sum, part) in &snapshot.indexes {
            let decode = |mut input: &mut dyn io::Read| {
                bincode::serde::decode_from_std_read(&mut input, encoding()).map_err(io::Error::other)
            };
            if self.take_up(folder.read_part(part, decode)?, control)? {
                self.saved_indexes.insert(*sum, part.clone());
            }
        }
        for (sum, parts) in &snapshot.released {
            let layer = self.convert(*sum, parts, folder, control)?;
            self.take_up(layer, control)?;
        }
        Ok(())
    }

    /// Says whether the layer is a finished one.
    fn take_up(&mut self, mut layer: Layer, control: &Control) -> Work<bool> {
        let is_finished = self.records.last().is_some_and(|last| last.sum <= layer.sum);
        if is_finished {
            layer.hashes = Vec::new();
            self.team.tell(Request::AddLayer(layer), control)?;
        } else {
            self.in_hand = Some(layer);
        }
        Ok(is_finished)
    }
}

fn encoding() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<MOST_INDEX_BYTES>()
}
