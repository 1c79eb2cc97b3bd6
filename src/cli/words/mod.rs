//! Answers in words, with one file for each kind of question.

mod best_case;
pub mod common;
mod count;
pub mod moves;
mod odds;
pub mod simulation;
pub mod study;
pub mod survey;
mod verdict;
