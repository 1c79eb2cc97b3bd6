//! The forms in which the kernel reads the layers above. Each is made from a stored matrix when first wanted.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use runtime::Vectors;
use runtime::control::lock;
use runtime::error::Result;
use store::{Cache, Shelf};

use crate::cost::Budget;
use crate::layout::{Bits, Layout, Matrix, MatrixKey};

/// Even a matrix that is all safe takes a place in a cache.
const ENTRY_BYTES: u64 = 160;

/// Every key starts with the layer's sum.
pub struct Copies {
    vectors: Vectors,
    /// The landings of stored matrices. They are transposed, since that is how they are cheapest to pick out.
    landings: Cache<(u64, MatrixKey), Bits>,
    /// The other forms, also by whether they are inverted.
    derived: Cache<(u64, MatrixKey, bool), Bits>,
    /// Where the landings go too, if their cache is too small. A layer is read a dozen times, so this saves much.
    shelf_folder: Option<PathBuf>,
    shelves: Mutex<BTreeMap<u64, Arc<Shelf<MatrixKey>>>>,
}

impl Copies {
    pub fn new(budget: &Budget, vectors: Vectors, folder: &Path) -> Self {
        Self {
            vectors,
            landings: Cache::new(budget.landing_bytes),
            derived: Cache::new(budget.copy_bytes),
            shelf_folder: budget.shelves_landings.then(|| folder.into()),
            shelves: Mutex::default(),
        }
    }

    pub fn keep_below(&self, sum: u64) {
        self.landings.retain(|&(held, _)| held < sum);
        self.derived.retain(|&(held, ..)| held < sum);
        lock(&self.shelves).retain(|&held, _| held < sum);
    }

    /// As [`crate::kernel::Above::landings`] gives it.
    /// `whole` reads the matrix, or its transpose if that is the stored one.
    pub fn get(
        &self,
        layout: &Layout,
        (sum, key, is_inverted): (u64, MatrixKey, bool),
        whole: impl Fn() -> Result<Bits>,
    ) -> Result<Bits> {
        let (stored, is_picked) = (key.as_stored(), layout.picks_landings());
        let pick = || Ok(whole()?.transposed_landings(self.vectors, layout.landings(stored)));
        let source = || match is_picked {
            true => cached(&self.landings, (sum, stored), || self.shelved(sum, stored, pick)),
            false => whole(),
        };
        let must_transpose = key.is_stored() == is_picked;
        if !must_transpose && !is_inverted {
            return source();
        }
        cached(&self.derived, (sum, key, is_inverted), || {
            let bits = if must_transpose { source()?.transposed(self.vectors) } else { source()? };
            Ok(if is_inverted { bits.inverted() } else { bits })
        })
    }

    fn shelved(&self, sum: u64, key: MatrixKey, pick: impl Fn() -> Result<Bits>) -> Result<Bits> {
        let Some(folder) = &self.shelf_folder else { return pick() };
        let shelf = match lock(&self.shelves).entry(sum) {
            Entry::Occupied(held) => held.get().clone(),
            Entry::Vacant(place) => place.insert(Arc::new(Shelf::new(folder)?)).clone(),
        };
        if let Some(words) = shelf.get(&key)? {
            return Ok(Bits::Mixed(Matrix::new(words)));
        }
        let bits = pick()?;
        if let Bits::Mixed(matrix) = &bits {
            shelf.put(key, &matrix.words)?;
        }
        Ok(bits)
    }
}

fn cached<K: Hash + Eq + Copy>(
    cache: &Cache<K, Bits>,
    key: K,
    make: impl FnOnce() -> Result<Bits>,
) -> Result<Bits> {
    let load = || make().map(|bits| (bits.clone(), bits.bytes() + ENTRY_BYTES));
    Ok(cache.get_or_load(key, load)?.0)
}
