//! The built command, driven as a user would.

#[cfg(unix)]
mod agents;
mod certificates;
#[cfg(all(unix, feature = "mpi"))]
mod cluster;
mod export;
mod formats;
mod formulas;
mod games;
mod harness;
mod input;
mod install;
mod known_results;
mod look_ahead;
mod odds;
mod odds_of_tiles;
mod odds_regions;
mod odds_study;
mod plain_speaking;
mod plan;
#[cfg(unix)]
mod play;
#[cfg(unix)]
mod recovery;
mod repeat;
mod repeat_saved;
mod report;
#[cfg(unix)]
mod run_folders;
mod schema;
mod survey;
#[cfg(unix)]
mod whole_files;
