//! A Pulumi provider's side of the protocol: its diffs, its configuration, and the marks on what it returns.

mod answer;
mod config;
pub mod messages;
mod resource;

pub use answer::Advice;
pub use resource::{Returned, stock_diff};

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use crate::codec::protobuf;
use crate::diff::Rules;
use crate::error::{Code, Error, Result};
use crate::schema::{Kind, Schema, Shape};
use crate::secrets::input;
use crate::value::marks;
use crate::value::{Arena, Value};

pub struct Provider {
    schema: Option<Rc<Schema>>,
    config: Rules,
    resources: HashMap<String, Rules>,
    /// A change to ignored configuration updates the provider in place.
    update_on_ignored: bool,
    /// By resource type.
    prepared: RefCell<HashMap<String, Rc<TypeRules>>>,
    /// The newest configuration from `CheckConfig`, and from `Configure`, as Structs.
    checked: Option<Vec<u8>>,
    configured: Option<Vec<u8>>,
}

/// The author's rules joined with the schema's.
struct TypeRules {
    inputs: Rules,
    /// For an old side that the service reported.
    outputs: Rules,
    /// The same without the schema's `replaceOnChanges`. What cannot be changed cannot drift, so an output that
    /// differs there is the service's spelling, and no reason to destroy a resource.
    drift: Rules,
    /// The schema's rules are inexact, and a diff must derive its own.
    recursive: bool,
}

impl TypeRules {
    fn new(own: &Rules, implied: &Rules, recursive: bool) -> Self {
        let (inputs, drift) = (own.join(implied), own.join(&implied.without_replace()).for_outputs());
        Self { outputs: inputs.for_outputs(), inputs, drift, recursive }
    }
}

impl Provider {
    pub fn new(config: Value, resources: Value, update_on_ignored: bool) -> Result<Self> {
        if !resources.is_object() && !resources.is_null() {
            return Err(Error::new(
                Code::InvalidRule,
                "resources must be an object of rules by resource type",
            ));
        }
        let parse = |&(name, rules): &(&str, Value)| {
            Ok((name.to_owned(), Rules::parse(rules).map_err(|error| error.context(name))?))
        };
        Ok(Self {
            schema: None,
            config: Rules::parse(config).map_err(|error| error.context("config"))?,
            resources: resources.members().iter().map(parse).collect::<Result<_>>()?,
            update_on_ignored,
            prepared: RefCell::default(),
            checked: None,
            configured: None,
        })
    }

    /// If the schema is `complete`, rules for a type that it lacks are a mistake.
    pub fn set_schema(&mut self, schema: Rc<Schema>, complete: bool) -> Result<()> {
        let mut names: Vec<_> = self.resources.keys().filter(|_| complete).collect();
        names.sort();
        names.into_iter().try_for_each(|name| schema.get(Some(Kind::Resource), name).map(drop))?;
        self.prepared.get_mut().clear();
        self.schema = Some(schema);
        Ok(())
    }

    fn shape(&self, kind: Kind, name: &str) -> Result<Option<Shape<'_>>> {
        self.schema.as_ref().map_or(Ok(None), |schema| schema.find(Some(kind), None, name))
    }

    fn rules_of(&self, name: &str) -> Result<Rc<TypeRules>> {
        if let Some(rules) = self.prepared.borrow().get(name) {
            return Ok(rules.clone());
        }
        let (shape, none) = (self.shape(Kind::Resource, name)?, Rules::default());
        let own = self.resources.get(name).unwrap_or(&none);
        let rules = Rc::new(TypeRules::new(own, &implied(shape)?, shape.is_some_and(Shape::is_recursive)));
        self.prepared.borrow_mut().insert(name.to_owned(), rules.clone());
        Ok(rules)
    }

    /// The rules for a diff of these values.
    fn exact_rules(&self, name: &str, values: [Value; 2]) -> Result<Rc<TypeRules>> {
        let rules = self.rules_of(name)?;
        let Some(shape) = rules.recursive.then(|| self.shape(Kind::Resource, name)).transpose()?.flatten()
        else {
            return Ok(rules);
        };
        let (implied, none) = (Rules::parse(shape.rules_for(&Arena::new(), &values)?)?, Rules::default());
        Ok(TypeRules::new(self.resources.get(name).unwrap_or(&none), &implied, false).into())
    }
}

fn implied(shape: Option<Shape>) -> Result<Rules> {
    shape.map_or_else(|| Ok(Rules::default()), |shape| Rules::parse(shape.rules(&Arena::new())?))
}

/// The Struct with this field number in a request.
fn struct_at<'a>(arena: &'a Arena, request: &'a [u8], number: u64) -> Result<Option<Value<'a>>> {
    let bytes = protobuf::payloads(request, number).last().transpose()?;
    bytes.map(|bytes| properties(arena, input::from_struct(arena, bytes)?)).transpose()
}

/// A value as a resource's properties. Null is none.
fn properties<'a>(arena: &'a Arena, value: Value<'a>) -> Result<Value<'a>> {
    if !value.is_object() && !value.is_null() {
        let why = format!("properties must be an object, not {}", value.kind());
        return Err(Error::new(Code::InvalidValue, why));
    }
    Ok(marks::on_members(arena, value))
}

/// The properties without the engine's own.
fn users<'a>(arena: &'a Arena, properties: Value<'a>) -> Value<'a> {
    properties.retain(arena, |key| !key.starts_with("__"))
}
