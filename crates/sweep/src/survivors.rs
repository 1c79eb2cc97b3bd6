//! Where the safe boards die out: the last of them, as positions that a reader can look at.

use runtime::error::Result;

use crate::layout::{Address, Row};
use crate::places;
use crate::run::Sweep;

const MOST_SHOWN: usize = 100;

impl Sweep {
    /// Up to a hundred safe boards of the lowest layer that is still held and has any, flips included.
    pub fn last_safe_boards(&self) -> Result<Vec<String>> {
        let own = &self.team.own;
        let mut positions = Vec::new();
        let Some(layer) = own.window.layers().into_iter().find(|layer| layer.safe() > 0) else {
            return Ok(positions);
        };
        for matrix in layer.matrices().filter(|matrix| matrix.safe > 0) {
            let bits = own.window.get(matrix.content)?;
            let [rows, columns] = own.tables.layout.sides(matrix.key).map(|members| members.count);
            for row in (0..rows).filter(|&row| !matches!(bits.row(row), Row::Lost)) {
                for column in (0..columns).filter(|&column| bits.row(row).is_safe(column)) {
                    let address = Address { key: matrix.key, row: row as u32, column: column as u32 };
                    for position in
                        own.solver.positions(layer.sum, places::place(&own.tables.layout, address))
                    {
                        if positions.len() == MOST_SHOWN {
                            return Ok(positions);
                        } else if !positions.contains(&position) {
                            positions.push(position);
                        }
                    }
                }
            }
        }
        Ok(positions)
    }
}
