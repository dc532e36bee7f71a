//! The review of one or more plans: what rules leave of their changes, and how that is printed.
//!
//! Rules see a plan's real values, and give only a [`Verdict`] on each change. All that is printed comes from the
//! redacted plan, so no printer can leak, and a plan that was redacted and stored prints as the live one did.

mod blocks;
mod compare;
mod gate;
mod heading;
mod item;
mod json;
mod layout;
mod leaves;
mod lines;
mod markdown;
mod page;
mod quote;
mod review;
#[cfg(test)]
mod tests;
mod text;
mod totals;
mod tree;
mod trim;
mod verdict;

pub use gate::Gate;
pub use review::{Plan, Review};

use crate::error::Result;
use crate::report::print::{Color, Format};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RenderOptions<'o> {
    pub format: Format,
    pub color: Color,
    /// In UTF-16 units. JSON is never cut.
    pub max_length: Option<usize>,
    /// Tells this Markdown comment's hidden marker from those of other jobs.
    pub comment_id: Option<&'o str>,
}

pub fn print(reviews: &[Review], options: RenderOptions) -> Result<String> {
    match options.format {
        Format::Text => text::page(reviews, options.color).print(options.max_length),
        Format::Markdown => markdown::page(reviews, options.comment_id)?.print(options.max_length),
        Format::Json => Ok(json::print(reviews)),
    }
}
