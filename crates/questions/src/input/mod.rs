//! The files that users hand in: configs and positions.

mod config;
mod positions;
mod text;

pub use config::Config;
pub use positions::{position_text, with_positions_read};
pub use text::{copy_list, read_file, read_list};
