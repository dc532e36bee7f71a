//! State as `show -json` prints it.

use super::resources::{in_modules, mark_flagged, mark_modules, resource};
use super::{layout, mask, recognize};
use crate::error::Result;
use crate::formats::{Document, Format, Marker, Syntax};
use crate::model::Resource;
use crate::schema::Dialect;
use crate::value::Value;

pub struct ShownState;

impl Format for ShownState {
    fn description(&self) -> &'static str {
        "state"
    }

    fn dialect(&self) -> Dialect {
        Dialect::Terraform
    }

    fn syntax(&self) -> &'static Syntax {
        &layout::SHOWN_STATE_SYNTAX
    }

    fn recognize(&self, root: Value) -> Result<bool> {
        recognize::is_shown_state(root)
    }

    fn mark<'a>(&self, marker: &mut Marker<'_, 'a>, root: Value<'a>) -> Value<'a> {
        marker.member(root, "values", |marker, values| {
            let values = marker.member(values, "outputs", |marker, outputs| {
                marker.children(outputs, |marker, name, output| {
                    mark_flagged(marker, name.key().unwrap_or_default(), output)
                })
            });
            mark_modules(marker, values, &mut |marker, record| {
                marker.member(record, "values", |marker, values| {
                    let values = mask::apply(marker.arena, values, record.at("sensitive_values"));
                    marker.resource(&resource(marker.types, record, values))
                })
            })
        })
    }

    fn resources<'a>(&self, document: &Document<'a>) -> Vec<Resource<'a>> {
        in_modules(&document.types, document.marked.at("values"))
    }

    fn declare_marks<'a>(&self, document: &Document<'a>) -> Result<Value<'a>> {
        Ok(mask::complete(document.arena, &document.types, document.root))
    }
}
