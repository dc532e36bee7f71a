//! Takes the marks of one value to another. Nothing but marks changes.
//!
//! The strategies differ in what is known of how one value became the other:
//!
//! - [`by_position()`]: nothing moved.
//! - [`by_rules()`]: a service reordered and respelled it as the rules say, so a mark follows its element.
//! - [`by_shape()`]: they are the two sides of a planned change, which Terraform pairs by their schema.
//! - `by_value`: a function rewrote it, so only equal data can tell where a secret went.

mod by_position;
mod by_rules;
mod by_shape;
mod by_value;

pub use by_position::by_position;
pub(super) use by_rules::Unmatched;
pub use by_rules::by_rules;
pub use by_shape::by_shape;
pub(super) use by_value::by_value;
