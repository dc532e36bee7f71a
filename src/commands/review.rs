//! `show` and `suggest`.
