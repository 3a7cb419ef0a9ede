//! One test program, so that the window's libraries are linked once.

mod attach;
mod commands;
mod docs;
mod editor;
mod enemies;
mod engines;
mod external;
mod isolation;
mod manifest;
mod mechanics;
mod players;
mod printers;
mod prompts;
mod protocol;
mod puzzles;
mod ratings;
mod released;
mod runner;
mod search;
mod servers;
mod store;
mod stress;
mod window;
mod world;
