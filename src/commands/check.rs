//! `check`: the resources of a document, for a policy pack.
