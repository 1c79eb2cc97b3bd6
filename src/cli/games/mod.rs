//! Single games as people see them: in words, at the terminal, and as a page.

pub mod keyboard;
pub mod no_run;
pub mod page;
pub mod trainer;
pub mod viewer;
pub mod words;
