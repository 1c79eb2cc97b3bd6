//! Hands finished layers to the second solver, so that it can start below the top. It checks their digests itself.

use runtime::Vectors;
use runtime::control::{Control, Work};
use runtime::error::Error;

use crate::layers::{BlockKey, each_block};
use crate::run::Sweep;

impl Sweep {
    /// Works until the layer `sum` is finished, or it must pause.
    pub fn advance_to(&mut self, sum: u64, control: &Control) -> Work<()> {
        while self.records().last().is_none_or(|last| last.sum > sum) {
            if self.step(control)?.is_some() {
                return Err(
                    Error::Contradiction(format!("the sweep ends before it reaches the sum {sum}")).into()
                );
            }
            control.check_pause()?;
        }
        Ok(())
    }

    /// Visits the blocks of a finished layer that is still held, each with its rows as the digest has them.
    /// Blocks with no safe board may be left out.
    pub fn each_block(
        &self,
        sum: u64,
        control: &Control,
        visit: &mut dyn FnMut(&BlockKey, &[u64]),
    ) -> Work<()> {
        let own = &self.team.own;
        for matrix in own.window.layer(sum)?.matrices() {
            control.check_stop()?;
            each_block(
                &own.tables.layout,
                Vectors::detect(),
                matrix.key,
                &own.window.get(matrix.content)?,
                visit,
            );
        }
        Ok(())
    }
}
