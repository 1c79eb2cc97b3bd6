//! The last step: a board's flip has met the spawns of its far half, so the two are ANDed.

use rules::Loss;
use runtime::Vectors;

use super::Tables;
use crate::layout::{Bits, Layout, MatrixKey, Row};

/// From matrices of the layer `sum` and those of their flips, the stored matrices.
pub fn join(
    tables: &Tables,
    vectors: Vectors,
    sum: u64,
    halfway: Vec<(MatrixKey, Bits)>,
) -> impl Iterator<Item = (MatrixKey, Bits)> {
    let Tables { game, layout, .. } = tables;
    let mut keys = Vec::from_iter(halfway.iter().map(|&(key, _)| key.as_stored()));
    keys.sort_unstable();
    keys.dedup();
    keys.into_iter().map(move |key| {
        let [rows, columns] = layout.sides(key);
        let find = |wanted| halfway.iter().find(|(key, _)| *key == wanted).map(|(_, bits)| bits);
        let mut parts = Vec::from_iter(find(key).cloned());
        if !matches!(parts[..], [Bits::Lost]) {
            parts.extend(find(key.transposed()).map(|bits| bits.transposed(vectors)));
        }
        if game.rules.loss == Loss::BoardFull && game.spawns_at(sum).next().is_some() {
            parts.extend(with_room_for_a_spawn(layout, key));
            parts
                .extend(with_room_for_a_spawn(layout, key.transposed()).map(|bits| bits.transposed(vectors)));
        }
        (key, Bits::common(rows.count, columns.count, parts))
    })
}

/// If the columns are full halves, the boards that a spawn does not fill.
fn with_room_for_a_spawn(layout: &Layout, key: MatrixKey) -> Option<Bits> {
    let ([rows, columns], cells) = (layout.sides(key), u32::from(key.rows.lines * key.rows.length));
    let row =
        |row| if rows.pattern_of(row as u32).mask.count_ones() + 1 == cells { Row::Lost } else { Row::Safe };
    key.columns.is_full.then(|| Bits::from_rows(rows.count, columns.count, row))
}
