//! `Debug` and `PartialEq` for values. `Debug` shows nothing of what is marked.

use std::fmt::{self, Debug, Formatter};

use super::{Data, Number, Value, pair_members};

impl Debug for Value<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.is_secret() { out.write_str("[secret]") } else { self.data.fmt(out) }
    }
}

impl Debug for Data<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match *self {
            Data::Null => out.write_str("null"),
            Data::Bool(flag) => flag.fmt(out),
            Data::Number(number) => number.fmt(out),
            Data::String(text) => text.fmt(out),
            Data::List(items) => items.fmt(out),
            Data::Object(members) => out.debug_map().entries(members.iter().copied()).finish(),
            Data::Unknown(_) => out.write_str("[unknown]"),
            Data::Opaque(kind, _) => kind.fmt(out),
        }
    }
}

impl Debug for Number<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.text())
    }
}

/// The same data with the same marks, whatever the order of keys. See also [`Value::same_data`].
impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.is_secret() == other.is_secret() && self.data == other.data
    }
}

impl PartialEq for Data<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Data::List(a), Data::List(b)) => a == b,
            (Data::Object(a), Data::Object(b)) | (Data::Opaque(_, a), Data::Opaque(_, b)) => {
                pair_members(a, b).iter().all(|(_, a, b)| a == b)
            }
            (a, b) => Value::from(a).same_data(b.into()),
        }
    }
}

impl PartialEq for Number<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.equals(*other)
    }
}

#[cfg(test)]
mod tests {
    use crate::value::{Arena, Value};

    #[test]
    fn debug_hides_what_is_marked() {
        let arena = Arena::new();
        let hidden = Value::object(&arena, [("key", "hunter2".into())]).marked();
        let value =
            Value::object(&arena, [("a", hidden), ("b", Value::list(&arena, [Value::UNKNOWN, "x".into()]))]);
        assert_eq!(format!("{value:?}"), r#"{"a": [secret], "b": [[unknown], "x"]}"#);
    }

    #[test]
    fn equality_sees_marks_but_not_the_order_of_keys() {
        let arena = Arena::new();
        let (a, b) = (("a", Value::from("x")), ("b", Value::NULL));
        assert_eq!(Value::object(&arena, [a, b]), Value::object(&arena, [b, a]));
        assert_ne!(Value::object(&arena, [a, b]), Value::object(&arena, [a]));
        assert_ne!(Value::object(&arena, [a]), Value::object(&arena, [("a", a.1.marked())]));
    }
}
