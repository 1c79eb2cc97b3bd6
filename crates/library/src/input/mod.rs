//! The files that users hand in: configs, positions, and lists of positions.

mod config;
mod positions;
mod text;

pub use config::Config;
pub use positions::{position_text, read_positions, with_positions_read};
pub use text::{read_file, read_list};
