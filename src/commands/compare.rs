//! `diff`: two files under rules.
