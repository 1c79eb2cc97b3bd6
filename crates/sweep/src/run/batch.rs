//! Deals a batch of materials out among the ranks, and gathers what they find.
//!
//! Each rank gets neighbouring materials, which need the same matrices from above. A material that
//! falls between two shares, or is too large for the scratch memory, is decided in slices.

use std::collections::BTreeMap;

use runtime::control::{Control, Work};

use super::Sweep;
use crate::game::Material;
use crate::kernel::Slice;
use crate::layers::{Layer, Summary};
use crate::ranks::{Decision, Finished, Partial, Request, Sliced};

impl Sweep {
    pub(super) fn decide(&mut self, layer: &mut Layer, batch: &[Material], control: &Control) -> Work<()> {
        let (sum, ranks) = (layer.sum, self.team.ranks());
        let files = self.files.for_layer(if self.keeps_layers { 0 } else { sum }, ranks);
        let partial_files = self.files.for_partials(ranks);
        self.files.announce(&self.team, control)?;

        let decide = |(rank, slices)| Request::Decide {
            sum,
            slices,
            file: files[rank],
            partial_file: partial_files[rank],
        };
        let answers: Vec<Decision> =
            self.team.ask(self.deal(batch).into_iter().enumerate().map(decide).collect(), control)?;
        for material in batch {
            let spent =
                answers.iter().map(|answer| answer.spent.get(&material.weight).copied().unwrap_or(0.0));
            self.shares.learn(material, self.team.own.census.listed_boards(material.weight), spent);
        }
        self.shares.adjust(&Vec::from_iter(answers.iter().map(|answer| answer.seconds)));
        let (mut finished, partials): (Vec<_>, Vec<_>) =
            answers.into_iter().map(|answer| (answer.finished, answer.partials)).unzip();
        let mut to_join = vec![Vec::new(); ranks];
        for (number, matrix) in
            sort_partials(layer, partials.into_iter().flatten().collect())?.into_iter().enumerate()
        {
            to_join[number % ranks].push(matrix);
        }
        if !to_join[0].is_empty() {
            let requests =
                to_join.into_iter().zip(files).map(|(matrices, file)| Request::Join { sum, matrices, file });
            finished.extend(self.team.ask::<Finished>(requests.collect(), control)?);
        }
        self.files.drop_partials();
        self.add(layer, batch, finished)
    }

    pub(super) fn add(&self, layer: &mut Layer, materials: &[Material], finished: Vec<Finished>) -> Work<()> {
        let mut by_material = BTreeMap::<_, Vec<Summary>>::new();
        for Finished { matrices, hashes } in finished {
            matrices
                .into_iter()
                .for_each(|matrix| by_material.entry(matrix.key.weight()).or_default().push(matrix));
            layer.hashes.extend(hashes);
        }
        for &material in materials {
            layer.add(
                &self.team.own.census,
                material,
                by_material.remove(&material.weight).unwrap_or_default(),
            )?;
        }
        Ok(())
    }

    /// For each rank, its share.
    fn deal(&self, batch: &[Material]) -> Vec<Vec<Slice>> {
        let (own, ranks) = (&self.team.own, self.team.ranks());
        let cost =
            |material: &Material| self.shares.cost(material, own.census.listed_boards(material.weight));
        let total = batch.iter().map(cost).sum::<f64>();
        let (mut shares, mut start) = (vec![Vec::new(); ranks], 0.0);
        for material in batch {
            let end = start + cost(material) / total;
            let (first, cuts) = self.shares.divide(start..end);
            let whole = Slice::whole(*material);
            let slices =
                if cuts.is_empty() { vec![whole] } else { whole.cut(&own.tables, &own.census, cuts) };
            for (share, slice) in
                shares[first..].iter_mut().zip(slices).filter(|(_, slice)| !slice.weights.is_empty())
            {
                share.push(slice);
            }
            start = end;
        }
        shares
    }
}

/// Puts each matrix with its flip. Fails unless the slices of each matrix cover it, since boards that none has decided would read as safe.
fn sort_partials(layer: &Layer, mut partials: Vec<Partial>) -> Work<Vec<Vec<Sliced>>> {
    partials.sort_by_key(|partial| (partial.key.as_stored(), partial.key, partial.weights.start));
    let matrices = partials.chunk_by(|a, b| a.key == b.key).map(|parts| {
        let end = parts.iter().try_fold(Slice::EVERY_WEIGHT.start, |end, part| {
            (part.weights.start == end).then_some(part.weights.end)
        });
        match end == Some(Slice::EVERY_WEIGHT.end) {
            true => Ok((parts[0].key, parts.iter().map(|part| part.content).collect())),
            false => Err(layer.fault("a slice of it is missing").into()),
        }
    });
    let matrices = matrices.collect::<Work<Vec<Sliced>>>()?;
    Ok(matrices.chunk_by(|a, b| a.0.as_stored() == b.0.as_stored()).map(<[_]>::to_vec).collect())
}
