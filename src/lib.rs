//! The core of propmark: infrastructure values that are partly secret and partly unknown.
//!
//! The crate serves the Node.js package and promises no Rust API. `docs/architecture.md` is the map.

pub mod codec;
pub mod copies;
pub mod diff;
pub mod document;
pub mod error;
pub mod limits;
pub mod marks;
pub mod path;
pub mod plan;
pub mod print;
pub mod provider;
pub mod remediate;
pub mod rpc;
pub mod schema;
pub mod value;

// Under `cargo test` nothing registers the exports, so they would all count as dead code.
#[cfg(all(feature = "node", not(test)))]
mod node;
