//! The finished layers that one rank can read: their indexes, and the way to each matrix's bits.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, RwLock};

use runtime::Vectors;
use runtime::error::{Error, Result};
use rustc_hash::FxHashMap;
use store::{BlockId, BlockStore, Cache, Words};

use super::{Content, Layer};
use crate::cost::Budget;
use crate::game::{Game, Standing};
use crate::kernel::Above;
use crate::layout::{Bits, Matrix, MatrixKey};

/// What the cache takes for a copy besides its words.
const COPY_ENTRY_BYTES: u64 = 160;

/// Asks another rank for a block. It sends some of the following ones too, which are likely to be wanted next.
pub type Fetch = Box<dyn Fn(usize, BlockId) -> Result<Vec<(BlockId, Words)>> + Send + Sync>;

/// Matrices that can be read without a lock, by sum. They stay in memory as long as this does.
pub type Resident = FxHashMap<(u64, MatrixKey), Bits>;

pub struct Window {
    game: Game,
    vectors: Vectors,
    pub store: BlockStore,
    layers: RwLock<BTreeMap<u64, Arc<Layer>>>,
    /// The files that other ranks hold, each with its rank.
    elsewhere: RwLock<BTreeMap<u32, usize>>,
    fetch: Fetch,
    fetched: Cache<BlockId, Words>,
    /// The forms that the kernel reads and no file has: by sum, by key, and by whether they are inverted.
    copies: Cache<(u64, MatrixKey, bool), Bits>,
}

impl Window {
    pub fn new(game: Game, vectors: Vectors, folder: &Path, budget: &Budget, fetch: Fetch) -> Self {
        Self {
            game,
            vectors,
            store: BlockStore::new(folder, budget.own_bytes),
            layers: RwLock::default(),
            elsewhere: RwLock::default(),
            fetch,
            fetched: Cache::new(budget.fetched_bytes),
            copies: Cache::new(budget.copy_bytes),
        }
    }

    pub fn keep_to(&self, budget: &Budget) -> Result<()> {
        self.fetched.set_quota(budget.fetched_bytes);
        self.copies.set_quota(budget.copy_bytes);
        self.store.set_cache_bytes(budget.own_bytes)
    }

    pub fn add(&self, layer: Layer) {
        self.copies.retain(|&(sum, ..)| sum < self.game.last_needed(layer.sum));
        self.layers.write().expect("no writer panics").insert(layer.sum, Arc::new(layer));
    }

    pub fn drop_above(&self, sum: u64) {
        self.layers.write().expect("no writer panics").retain(|&held, _| held <= sum);
    }

    pub fn set_holders(&self, elsewhere: BTreeMap<u32, usize>) {
        self.fetched.retain(|id| elsewhere.contains_key(&id.file));
        *self.elsewhere.write().expect("no writer panics") = elsewhere;
    }

    pub fn drop_copies(&self) {
        self.fetched.retain(|_| false);
        self.copies.retain(|_| false);
    }

    /// `None` for a block of this rank.
    pub fn holder(&self, id: BlockId) -> Option<usize> {
        self.elsewhere.read().expect("no writer panics").get(&id.file).copied()
    }

    /// A layer that is not here is a fault, and never reads as a lost one.
    pub fn layer(&self, sum: u64) -> Result<Arc<Layer>> {
        let layer = self.layers.read().expect("no writer panics").get(&sum).cloned();
        layer.ok_or_else(|| {
            Error::Contradiction(format!("the layer of the sum {sum} is needed, and is not held"))
        })
    }

    /// Of a stored matrix, with the horizon, the escapes and the restrictions taken into account.
    pub fn content(&self, sum: u64, key: MatrixKey) -> Result<Content> {
        match self.game.standing(sum, [key.rows.weight, key.columns.weight]) {
            Standing::Safe => Ok(Content::Safe),
            Standing::Lost | Standing::Outside => Ok(Content::Lost),
            Standing::InLayer => self.layer(sum)?.content(key),
        }
    }

    pub fn layers(&self) -> Vec<Arc<Layer>> {
        self.layers.read().expect("no writer panics").values().cloned().collect()
    }

    /// The matrices of these layers that are in this rank's memory now.
    pub fn resident<'a>(&self, layers: impl IntoIterator<Item = &'a Layer>) -> Resident {
        let matrices =
            layers.into_iter().flat_map(|layer| layer.matrices().map(|matrix| (layer.sum, matrix)));
        let resident = matrices.filter_map(|(sum, matrix)| {
            let bits = match matrix.content {
                Content::Lost => Bits::Lost,
                Content::Safe => Bits::Safe,
                Content::Mixed(id) => {
                    Bits::Mixed(Matrix::new(self.store.peek(id).or_else(|| self.fetched.peek(&id))?))
                }
            };
            Some(((sum, matrix.key), bits))
        });
        resident.collect()
    }

    /// Fetches all of a layer that other ranks hold. In the order of their files, that takes few messages.
    pub fn mirror(&self, layer: &Layer) -> Result<()> {
        let blocks = layer.matrices().filter_map(|matrix| match matrix.content {
            Content::Mixed(id) => self.holder(id).map(|_| id),
            _ => None,
        });
        BTreeSet::from_iter(blocks).into_iter().try_for_each(|id| self.get(Content::Mixed(id)).map(drop))
    }

    pub fn put(&self, file: u32, bits: &Bits) -> Result<Content> {
        Ok(match bits {
            Bits::Lost => Content::Lost,
            Bits::Safe => Content::Safe,
            Bits::Mixed(matrix) => Content::Mixed(self.store.put(file, matrix.words.clone())?),
        })
    }

    pub fn get(&self, content: Content) -> Result<Bits> {
        let id = match content {
            Content::Lost => return Ok(Bits::Lost),
            Content::Safe => return Ok(Bits::Safe),
            Content::Mixed(id) => id,
        };
        let words = match self.holder(id) {
            None => self.store.get(id)?,
            Some(rank) => {
                let (sized, mut following) =
                    (|words: Words| (words.clone(), 8 * words.len() as u64), Vec::new());
                let (words, _) = self.fetched.get_or_load(id, || {
                    following = (self.fetch)(rank, id)?;
                    Ok::<_, Error>(sized(following.remove(0).1))
                })?;
                for (id, words) in following {
                    self.fetched.get_or_load(id, || Ok::<_, Error>(sized(words)))?;
                }
                words
            }
        };
        Ok(Bits::Mixed(Matrix::new(words)))
    }
}

impl Above for Window {
    fn matrix(&self, sum: u64, key: MatrixKey, is_inverted: bool) -> Result<Bits> {
        let content = self.content(sum, key.as_stored())?;
        let make = || {
            let stored = self.get(content)?;
            let bits = if key.is_stored() { stored } else { stored.transposed(self.vectors) };
            Ok(if is_inverted { bits.inverted() } else { bits })
        };
        if !matches!(content, Content::Mixed(_)) || key.is_stored() && !is_inverted {
            return make();
        }
        let load = || make().map(|bits| (bits.clone(), bits.bytes() + COPY_ENTRY_BYTES));
        Ok(self.copies.get_or_load((sum, key, is_inverted), load)?.0)
    }
}
