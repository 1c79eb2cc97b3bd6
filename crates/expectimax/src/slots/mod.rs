//! Exact odds with no table, on boards of up to twelve cells.
//!
//! If only the answer is wanted, nothing need be listed or kept. Every board that a move can give has a *slot*,
//! which is found by arithmetic. The layers are valued from the highest sum down, and only those within one spawn
//! of the layer in hand are held. That values several times the boards that play reaches, each far more cheaply.
//!
//! A table's dense layers number boards too, by `layers::ordinals`, but neither numbering can do the other's job.
//! Ordinals must follow the order of the keys in the table's file, and cover any free cells of a formation. That leaves
//! most of them unused, which costs a bit each. A slot costs eight bytes, so slots go by whole lines and leave few gaps.

mod frame;
mod group;
mod kernel;
mod lanes;
mod layer;
mod look_up;
mod parts;
mod pass;
mod roster;
mod space;
mod totals;

pub use pass::{SlotSnapshot, solve_by_slots};
pub use space::SlotSpace;
