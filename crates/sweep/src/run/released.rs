//! What the verdict checkpoints of versions 1 and 2 hold of a sweep, and its conversion.
//!
//! Those store a layer by *groups*: the boards with one pattern in each half and one total weight.
//! `docs/formats.md` has the bytes.

use std::collections::BTreeMap;
use std::io::{self, Read};

use runtime::control::{Control, Work};
use serde::Deserialize;
use store::{Folder, Part};

use super::Sweep;
use crate::game::{Frame, Material, Weight};
use crate::layers::Layer;
use crate::layout::{Address, Bits, Class, Layout, MatrixKey, Pattern, Row};

/// By sum, the parts of each layer with the number of groups in each.
pub(super) type Layers = Vec<(u64, Vec<(u64, Part)>)>;

#[derive(Deserialize)]
struct LayerRecord(u64, u64, u64, BTreeMap<u32, u64>, BTreeMap<u32, u64>, String, u64);

#[derive(Deserialize)]
pub struct Snapshot(Vec<LayerRecord>, u64, Layers);

impl From<LayerRecord> for crate::layers::LayerRecord {
    fn from(
        LayerRecord(sum, boards, safe, safe_by_large_tiles, boards_by_large_tiles, digest, audited): LayerRecord,
    ) -> Self {
        Self {
            sum,
            boards,
            safe,
            safe_by_large_tiles,
            boards_by_large_tiles,
            digest,
            audited,
            audited_blocks: 0,
            audited_every_candidate: false,
        }
    }
}

impl From<Snapshot> for super::Snapshot {
    fn from(Snapshot(records, decided, layers): Snapshot) -> Self {
        let mut snapshot = Self::default();
        (snapshot.records, snapshot.decided, snapshot.released) =
            (records.into_iter().map(Into::into).collect(), decided, layers);
        snapshot
    }
}

#[derive(Clone, Copy)]
struct Group {
    material: Material,
    frame: Frame,
    masks: [u32; 2],
    boards: u64,
}

/// The words of each matrix of one material, row by row.
type Matrices = BTreeMap<MatrixKey, Vec<u64>>;

impl Sweep {
    /// A material that the parts hold only in part is left to be decided again.
    pub(super) fn convert(
        &mut self,
        sum: u64,
        parts: &[(u64, Part)],
        folder: &Folder,
        control: &Control,
    ) -> Work<Layer> {
        let file = self.files.for_layer(if self.keeps_layers { 0 } else { sum }, self.team.ranks())[0];
        self.files.announce(&self.team, control)?;
        let (own, mut layer) = (self.team.own.clone(), Layer::new(sum));
        let layout = &own.tables.layout;
        let mut groups = self.groups(sum).into_iter().peekable();
        let (mut matrices, mut unfinished_boards) = (Matrices::new(), 0);
        for (count, part) in parts {
            control.check_stop()?;
            folder.read_part(part, |input| {
                for _ in 0..*count {
                    let group = groups.next().ok_or_else(|| io::Error::other("it holds too many groups"))?;
                    read_group(input, layout, group, &mut matrices)?;
                    unfinished_boards += group.boards;
                    if groups.peek().is_none_or(|next| next.material != group.material) {
                        unfinished_boards = 0;
                        if let Err(stop) = self.add_converted(
                            &mut layer,
                            group.material,
                            std::mem::take(&mut matrices),
                            file,
                        ) {
                            io::copy(input, &mut io::sink())?;
                            return Ok(Err(stop));
                        }
                    }
                }
                Ok(Ok(()))
            })??;
        }
        self.decided -= unfinished_boards;
        Ok(layer)
    }

    fn add_converted(
        &self,
        layer: &mut Layer,
        material: Material,
        mut matrices: Matrices,
        file: u32,
    ) -> Work<()> {
        let own = &self.team.own;
        let finisher = own.finisher(layer.sum, file);
        for key in own.tables.layout.matrices(&own.tables.game, material.weight) {
            let [rows, columns] = own.tables.layout.sides(key).map(|members| members.count);
            let bits = matrices.remove(&key).map_or(Bits::Lost, |words| {
                Bits::from_rows(rows, columns, |row| Row::Mixed(&words[row * columns.div_ceil(64)..]))
            });
            finisher.add(key, bits)?;
        }
        self.add(layer, &[material], vec![finisher.finished()])
    }

    /// In the order of the parts.
    fn groups(&self, sum: u64) -> Vec<Group> {
        let (game, mut groups) = (self.game(), Vec::new());
        for (material, &frame) in game
            .materials(sum)
            .into_iter()
            .flat_map(|material| game.frames.iter().map(move |frame| (material, frame)))
        {
            let [near_masks, far_masks] = frame.half_lines().map(|lines| {
                let add_line = |masks: Vec<u32>, line| {
                    Vec::from_iter(masks.into_iter().flat_map(|mask| {
                        (0..=frame.length)
                            .map(move |tiles| mask | ((1u32 << tiles) - 1) << (line * frame.length))
                    }))
                };
                (0..lines).fold(vec![0], add_line)
            });
            for (near, &far) in
                near_masks.into_iter().flat_map(|near| far_masks.iter().map(move |far| (near, far)))
            {
                let tiles = (near.count_ones() + far.count_ones()) as usize;
                let boards = self.team.own.census.sequences(tiles, material.weight);
                if (frame.lines % 2 == 1 || near <= far)
                    && (1..frame.lines * frame.length).contains(&tiles)
                    && boards > 0
                {
                    groups.push(Group { material, frame, masks: [near, far], boards });
                }
            }
        }
        groups
    }
}

fn read_group(
    input: &mut dyn Read,
    layout: &Layout,
    group: Group,
    matrices: &mut Matrices,
) -> io::Result<()> {
    let mut read = |count: usize| {
        let mut words = vec![0u64; count];
        input.read_exact(bytemuck::cast_slice_mut(&mut words)).map(|()| words)
    };
    let entries = (0..read(1)?[0]).map(|_| read(3)).collect::<io::Result<Vec<_>>>()?;
    for entry in entries {
        let (near_weight, safe) = (Weight::new(entry[1] as u32, entry[0] as u32), entry[2]);
        let side = |side: usize, weight| -> io::Result<(Class, &Pattern)> {
            let (lines, length, mask) =
                (group.frame.half_lines()[side], group.frame.length, group.masks[side]);
            let members =
                layout.halves(lines, length).members(weight, mask.count_ones() as usize == lines * length);
            let found = members.and_then(|members| Some((members.class, members.pattern(mask)?)));
            found.ok_or_else(|| io::Error::other("it lists a block that these rules do not have"))
        };
        let ((rows, near), (columns, far)) =
            (side(0, near_weight)?, side(1, group.material.weight - near_weight)?);
        let (key, stride) = (MatrixKey { rows, columns }, far.members.len().div_ceil(64));
        let is_mixed = safe < near.members.len() as u64 * far.members.len() as u64;
        let words = if is_mixed { read(near.members.len() * stride)? } else { Vec::new() };
        let stored = Address::new(key, 0, 0).key;
        let [stored_rows, stored_stride] = layout.sides(stored).map(|members| members.count);
        let stored_stride = stored_stride.div_ceil(64);
        let target = matrices.entry(stored).or_insert_with(|| vec![0; stored_rows * stored_stride]);
        for (at, row) in near.members.clone().enumerate() {
            let bits = if is_mixed { Row::Mixed(&words[at * stride..]) } else { Row::Safe };
            for (_, column) in far.members.clone().enumerate().filter(|&(at, _)| bits.is_safe(at)) {
                let mut set = |row: usize, column: usize| {
                    target[row * stored_stride + column / 64] |= 1 << (column % 64)
                };
                // A matrix that is its own transpose has the board twice.
                if key.is_stored() {
                    set(row, column);
                }
                if key.transposed().is_stored() {
                    set(column, row);
                }
            }
        }
    }
    Ok(())
}
