//! The finished layers that one rank can read: their indexes, and the way to each matrix's bits.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::Path;
use std::sync::{Arc, RwLock};

use runtime::Vectors;
use runtime::error::{Error, Result};
use rustc_hash::FxHashMap;
use store::{BlockId, BlockStore, Cache, Words};

use super::{Content, Layer};
use crate::game::{Game, Standing};
use crate::kernel::Above;
use crate::layout::{Bits, Layout, Matrix, MatrixKey};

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
    /// The results of stored matrices, transposed, which is how they are cheapest to pick out.
    results: Cache<(u64, MatrixKey), Bits>,
    /// The other forms that the kernel wants, also by whether they are inverted.
    derived: Cache<(u64, MatrixKey, bool), Bits>,
}

impl Window {
    /// `cache_bytes` are for this rank's matrices, for the results among them, and for each other kind of copy.
    pub fn new(
        game: Game,
        vectors: Vectors,
        folder: &Path,
        [own_bytes, result_bytes, copy_bytes]: [u64; 3],
        fetch: Fetch,
    ) -> Self {
        Self {
            game,
            vectors,
            store: BlockStore::new(folder, own_bytes),
            layers: RwLock::default(),
            elsewhere: RwLock::default(),
            fetch,
            fetched: Cache::new(copy_bytes),
            results: Cache::new(result_bytes),
            derived: Cache::new(copy_bytes),
        }
    }

    pub fn add(&self, layer: Layer) {
        self.layers.write().expect("no writer panics").insert(layer.sum, Arc::new(layer));
    }

    pub fn drop_above(&self, sum: u64) {
        let dropped = self.layers.write().expect("no writer panics").split_off(&sum.saturating_add(1));
        if !dropped.is_empty() {
            self.results.retain(|&(held, _)| held <= sum);
            self.derived.retain(|&(held, ..)| held <= sum);
        }
    }

    pub fn set_holders(&self, elsewhere: BTreeMap<u32, usize>) {
        *self.elsewhere.write().expect("no writer panics") = elsewhere;
    }

    pub fn drop_copies(&self) {
        self.fetched.retain(|_| false);
        self.results.retain(|_| false);
        self.derived.retain(|_| false);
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
        match self.game.standing(sum, key.weight()) {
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
                Content::Mixed(id) => Bits::Mixed(Matrix::new(self.store.peek(id)?)),
            };
            Some(((sum, matrix.key), bits))
        });
        resident.collect()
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

    /// Any matrix of a layer, stored or not, with all its rows and columns.
    pub fn whole(&self, sum: u64, key: MatrixKey) -> Result<Bits> {
        match key.is_stored() {
            true => self.get(self.content(sum, key)?),
            false => Ok(self.whole(sum, key.transposed())?.transposed(self.vectors)),
        }
    }
}

impl Above for Window {
    fn results(&self, layout: &Layout, sum: u64, key: MatrixKey, is_inverted: bool) -> Result<Bits> {
        let stored = if key.is_stored() { key } else { key.transposed() };
        let content = self.content(sum, stored)?;
        let invert = |bits: Bits| if is_inverted { bits.inverted() } else { bits };
        if !matches!(content, Content::Mixed(_)) {
            return self.get(content).map(invert);
        }
        let is_picked = layout.picks_results();
        let pick = || match is_picked {
            true => cached(&self.results, (sum, stored), || {
                Ok(self.get(content)?.transposed_results(self.vectors, layout.results(stored)))
            }),
            false => self.get(content),
        };
        let is_transposed = key.is_stored() == is_picked;
        if !is_transposed && !is_inverted {
            return pick();
        }
        cached(&self.derived, (sum, key, is_inverted), || {
            Ok(invert(if is_transposed { pick()?.transposed(self.vectors) } else { pick()? }))
        })
    }
}

fn cached<K: Hash + Eq + Copy>(
    cache: &Cache<K, Bits>,
    key: K,
    make: impl FnOnce() -> Result<Bits>,
) -> Result<Bits> {
    /// Even a matrix that is all safe takes a place in the cache.
    const ENTRY_BYTES: u64 = 160;
    let load = || make().map(|bits| (bits.clone(), bits.bytes() + ENTRY_BYTES));
    Ok(cache.get_or_load(key, load)?.0)
}
