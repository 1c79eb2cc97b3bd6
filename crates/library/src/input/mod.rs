//! The files that users hand in: configs, positions, and lists of positions.

mod config;
mod position_list;
mod positions;
mod text;

pub use config::Config;
pub use position_list::PositionList;
pub use positions::{position_text, with_positions_read};
pub use text::{read_file, read_list};
