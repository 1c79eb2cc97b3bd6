//! The built command, driven as a user would.

mod certificates;
#[cfg(all(unix, feature = "mpi"))]
mod cluster;
mod formats;
mod formulas;
mod harness;
mod input;
mod install;
mod known_results;
mod odds;
mod odds_regions;
mod odds_study;
mod plain_speaking;
mod plan;
#[cfg(unix)]
mod play;
#[cfg(unix)]
mod recovery;
mod repeat;
mod report;
#[cfg(unix)]
mod run_folders;
mod survey;
