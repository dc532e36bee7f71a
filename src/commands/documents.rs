//! `redact`, `mark` and `leaks`.
