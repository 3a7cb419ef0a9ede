//! Tinker's command line and window, both thin over `tinker-engine`.

pub mod cli;
pub mod library;
pub mod window;
