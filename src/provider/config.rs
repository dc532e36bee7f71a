//! The provider's own configuration. Most of it arrives as strings, with JSON inside.

use super::answer::{Advice, Answer, top_key};
use super::resource::ignored;
use super::{Provider, implied, properties, struct_at, users};
use crate::codec::rpc;
use crate::codec::{json, wire};
use crate::diff::{self, Rules};
use crate::error::Result;
use crate::provider::messages::{CheckRequest, CheckResponse, ConfigureRequest, DiffRequest, DiffResponse};
use crate::schema::Shape;
use crate::secrets::Copies;
use crate::secrets::input;
use crate::value::marks;
use crate::value::{Arena, Data, Lookup, Number, Value};

impl Provider {
    /// Adds the marks that the engine does not send, and remembers the configuration for [`Self::configure`].
    pub fn check_config(&mut self, request: &[u8]) -> Result<CheckResponse> {
        let (arena, news) = (&Arena::new(), rpc::decode::<CheckRequest>(request)?.news);
        let given = properties(arena, input::from_struct(arena, &news)?)?;
        let mut copies = Copies::new(arena);
        let declared = self.declared_config(arena, self.unfold(arena, given)?, &mut copies)?;
        let mut declared = Lookup::new(declared.members());
        let marked = given.map(arena, |step, given| {
            let twin = declared.get(step.key().unwrap_or_default()).unwrap_or(given);
            copies.mark(if given.as_str().is_some() { given.marked_if(twin.contains_secret()) } else { twin })
        });
        let inputs = wire::to_struct(arena, marked);
        self.checked = Some(news);
        Ok(CheckResponse { inputs: Some(inputs) })
    }

    pub fn diff_config(&self, request: &[u8]) -> Result<DiffResponse> {
        let (arena, head) = (&Arena::new(), rpc::decode::<DiffRequest>(request)?);
        let olds = match struct_at(arena, request, DiffRequest::OLD_INPUTS)? {
            None => struct_at(arena, request, DiffRequest::OLD_OUTPUTS)?,
            inputs => inputs,
        };
        let sides = [olds, struct_at(arena, request, DiffRequest::NEWS)?];
        let sides = sides.map(|side| users(arena, side.unwrap_or(Value::NULL)));
        let rules = self.config_rules()?;
        let (olds, news) = (self.unfold(arena, sides[0])?, self.unfold(arena, sides[1])?);
        let found = diff::diff(arena, &rules.ignoring(ignored(&head)), olds, news)?;
        let mut answer = Answer::default();
        found.changes.iter().for_each(|change| answer.add(change, sides, true));
        if self.update_on_ignored && !found.changed() {
            found.suppressed.iter().filter(|one| one.ignored).for_each(|one| answer.update(top_key(&one.at)));
        }
        Ok(answer.finish(&Advice::default()))
    }

    /// The plain, unfolded configuration for the provider to use.
    pub fn configure<'a>(&mut self, arena: &'a Arena, request: &[u8]) -> Result<Value<'a>> {
        let ConfigureRequest { variables, args } = rpc::decode(request)?;
        let args = args.unwrap_or_else(|| {
            let name =
                |key: &str| &*arena.alloc_str(key.rsplit_once(":config:").map_or(key, |split| split.1));
            let members = variables.iter().map(|(key, text)| (name(key), Value::string(arena, text)));
            wire::to_struct(arena, Value::object(arena, members))
        });
        let read = |bytes: &[u8]| {
            let given = properties(arena, input::from_struct(arena, arena.alloc_slice_copy(bytes))?)?;
            self.unfold(arena, users(arena, given))
        };
        let mut config = read(&args)?;
        // After "no change", newer engines configure with the stored inputs, and so with a stale credential.
        if let Some(checked) = self.checked.as_deref().map(read).transpose()? {
            let alike = !diff::diff(arena, &self.config_rules()?, config, checked)?.changed();
            if alike && !checked.any(&Value::is_unknown) {
                config = checked;
            }
        }
        self.configured = Some(args);
        Ok(marks::unmark(arena, config).at("value"))
    }

    pub(super) fn learn_config<'a>(
        &'a self,
        arena: &'a Arena,
        copies: &mut Copies<'a>,
        wary: bool,
    ) -> Result<()> {
        for bytes in self.checked.iter().chain(&self.configured) {
            let given = input::from_struct(arena, bytes)?;
            copies.learn(given);
            // One nested secret makes the engine mark a whole text. Where the schema or a rule says which
            // part that is, the rest is public: else each mention of a registry's address would be secret.
            let unfolded = self.unfold(arena, given)?;
            let bare = unfolded.map(arena, |_, member| member.data.into());
            let declared = self.declared_config(arena, bare, copies)?;
            let mut declared = Lookup::new(declared.members());
            for &(key, member) in unfolded.members() {
                if wary || !declared.get(key).is_some_and(Value::contains_secret) {
                    copies.learn(member);
                }
            }
        }
        Ok(())
    }

    fn config_shape(&self) -> Result<Option<Shape<'_>>> {
        self.schema.as_ref().map_or(Ok(None), |schema| schema.provider())
    }

    fn config_rules(&self) -> Result<Rules> {
        Ok(self.config.join(&implied(self.config_shape()?)?))
    }

    fn declared_config<'a>(
        &self,
        arena: &'a Arena,
        config: Value<'a>,
        copies: &mut Copies<'a>,
    ) -> Result<Value<'a>> {
        let config = self.config_shape()?.map_or(config, |shape| shape.mark(arena, config));
        properties(arena, self.config.mark_and_learn(arena, config, copies))
    }

    /// Reads the JSON in each setting that the schema does not call a string.
    fn unfold<'a>(&self, arena: &'a Arena, config: Value<'a>) -> Result<Value<'a>> {
        let shape = self.config_shape()?;
        let unfolded = |key: &str, text: &'a str| {
            let data = input::from_wire(arena, json::read_nested(arena, text, 1).ok()?).ok()?;
            let described = || shape.is_some_and(|shape| shape.names().any(|name| name == key));
            let keep = match data.data {
                _ if shape.is_some_and(|shape| shape.is_string(key)) => false,
                Data::Null | Data::String(_) => data.is_secret(),
                // Nothing says that "1.10" is a number, and as one it would lose a digit.
                Data::Number(number) => described() || Number::Float(number.to_f64()).text() == text,
                _ => true,
            };
            keep.then_some(data)
        };
        Ok(config.map(arena, |step, setting| {
            let data = setting.as_str().and_then(|text| unfolded(step.key().unwrap_or_default(), text));
            data.map_or(setting, |data| data.marked_if(setting.is_secret()))
        }))
    }
}
