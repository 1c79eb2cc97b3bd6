//! Finished layers. A layer's *index* says which of its matrices are lost, safe or mixed, and is
//! always in memory. The bits of the mixed ones are in the [`Window`], in memory or on disk.

mod digest;
mod summary;
mod window;

pub use digest::{BlockHash, BlockKey, block_key, each_block, listed_block_key};
pub use results::LayerRecord;
pub use summary::{Content, Summary};
pub use window::{Resident, Window};

use std::collections::BTreeMap;

use runtime::error::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::game::{Census, Material, Weight};
use crate::layout::MatrixKey;

/// A material that has been decided.
#[derive(Clone, Serialize, Deserialize)]
pub enum Decided {
    /// Some spawn leads only to materials that have no safe board, so none of its own is safe.
    Hopeless,
    /// Every one of its matrices, by ascending key.
    Matrices(Vec<Summary>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Layer {
    pub sum: u64,
    /// A material that is missing here has not been decided.
    pub materials: BTreeMap<Weight, Decided>,
    /// Of the blocks so far. They are dropped once the layer has its digest.
    pub hashes: Vec<BlockHash>,
}

impl Layer {
    pub fn new(sum: u64) -> Self {
        Self { sum, materials: BTreeMap::new(), hashes: Vec::new() }
    }

    /// Fails unless the matrices have as many boards as the census counts.
    pub fn add(&mut self, census: &Census, material: Material, mut matrices: Vec<Summary>) -> Result<()> {
        matrices.sort_by_key(|matrix| matrix.key);
        let (found, counted) =
            (matrices.iter().map(|matrix| matrix.boards).sum::<u64>(), census.boards(material.weight));
        if found != counted || matrices.windows(2).any(|pair| pair[0].key == pair[1].key) {
            return Err(
                self.fault(&format!("{found} boards of a material were decided, and it has {counted}"))
            );
        }
        self.materials.insert(material.weight, Decided::Matrices(matrices));
        Ok(())
    }

    pub fn content(&self, key: MatrixKey) -> Result<Content> {
        let content = match self.materials.get(&key.weight()) {
            Some(Decided::Hopeless) => Some(Content::Lost),
            Some(Decided::Matrices(matrices)) => {
                matrices.binary_search_by_key(&key, |matrix| matrix.key).ok().map(|at| matrices[at].content)
            }
            None => None,
        };
        content.ok_or_else(|| self.fault("a move leads to boards that it does not hold"))
    }

    pub fn matrices(&self) -> impl Iterator<Item = &Summary> {
        self.materials.values().flat_map(Decided::matrices)
    }

    pub fn safe(&self) -> u64 {
        self.materials.values().map(Decided::safe).sum()
    }

    pub fn take_digest(&mut self) -> String {
        digest::of_layer(std::mem::take(&mut self.hashes))
    }

    /// The counts alone, with no digest and no audit.
    pub fn record(&self, census: &Census) -> LayerRecord {
        let (mut boards, mut safe) = (BTreeMap::new(), BTreeMap::new());
        for (&weight, decided) in &self.materials {
            *boards.entry(weight.large_tiles()).or_default() += census.boards(weight);
            *safe.entry(weight.large_tiles()).or_default() += decided.safe();
        }
        safe.retain(|_, &mut count| count > 0);
        LayerRecord {
            sum: self.sum,
            boards: boards.values().sum(),
            safe: safe.values().sum(),
            safe_by_large_tiles: safe,
            boards_by_large_tiles: boards,
            digest: String::new(),
            audited: 0,
            audited_blocks: 0,
            audited_every_candidate: false,
        }
    }

    pub fn fault(&self, what: &str) -> Error {
        Error::Contradiction(format!(
            "the layer of the sum {} is wrong: {what}. No verdict is given. This is a bug or a memory fault: please report it",
            self.sum
        ))
    }
}

impl Decided {
    pub fn matrices(&self) -> &[Summary] {
        if let Self::Matrices(matrices) = self { matrices } else { &[] }
    }

    pub fn safe(&self) -> u64 {
        self.matrices().iter().map(|matrix| matrix.safe).sum()
    }
}
