//! `scrub`: a stream without the secrets of some documents.
