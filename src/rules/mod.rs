//! Rules: read, checked and compiled once.

pub mod config;
