//! Tells what a file is. For the usual mistakes it names the right command, and never quotes the file.

use std::borrow::Cow;

use super::{Kind, invalid, layout};
use crate::codec::{self, json};
use crate::error::{Code, Error, Result};
use crate::value::{Arena, Value};

const SAVE: &str =
    "save a plan with `terraform plan -out=tfplan`, then `terraform show -json tfplan > plan.json`";

pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match bytes {
        [b'P', b'K', 3, 4, ..] => {
            Err(invalid("this is a binary plan; convert it with `terraform show -json tfplan > plan.json`"))
        }
        [0x1F, 0x8B, ..] => Err(invalid("this file is compressed; unpack it with `gunzip` first")),
        _ => codec::text::decode(bytes),
    }
}

pub fn read<'a>(arena: &'a Arena, text: &'a str) -> Result<(Kind, Value<'a>)> {
    let root = json::read(arena, text).map_err(|error| unreadable(text, error))?;
    let kind = kind(root)?;
    layout::check(layout::of(kind), root)?;
    Ok((kind, root))
}

fn is_log(line: Value) -> bool {
    line.get("@level").is_some() && line.get("@message").is_some()
}

fn log_stream() -> Error {
    invalid(format!("this is the log stream of `terraform plan -json`, not a plan; {SAVE}"))
}

fn unreadable(text: &str, error: Error) -> Error {
    if error.code() == Code::LimitExceeded {
        return error;
    }
    let body = text.trim();
    let first = body.lines().find(|line| line.starts_with('{')).unwrap_or_default();
    let arena = Arena::new();
    if json::read(&arena, first).is_ok_and(is_log) {
        return log_stream();
    }
    // A whole object with text after it, or the start of one with text before it.
    let trailed =
        jiter::Jiter::new(body.as_bytes()).next_skip().is_ok() && !error.to_string().contains("repeated");
    let wrapped = if body.starts_with('{') {
        trailed
    } else {
        body.contains("{\"format_version\"") || !first.is_empty()
    };
    let why = if body.is_empty() {
        format!("the input is empty; {SAVE}")
    } else if wrapped && !body.starts_with("[\n") {
        "there is other text around the JSON, as a CI wrapper prints it; run `terraform show -json` itself \
         (with hashicorp/setup-terraform, set `terraform_wrapper: false`), and keep standard error out of the file"
            .to_owned()
    } else if body.starts_with(['{', '[']) {
        format!("{error}; save it again with `terraform show -json` or `terraform state pull`")
    } else {
        format!("the input is not JSON; {SAVE}")
    };
    Error::new(Code::InvalidJson, why)
}

fn kind(root: Value) -> Result<Kind> {
    let has = |key| root.get(key).is_some();
    let later = |what| {
        invalid(format!(
            "this {what} has a later major format than this version of propmark reads; upgrade propmark"
        ))
    };
    if has("encrypted_data") {
        return Err(invalid(
            "this state or plan is encrypted; decrypt it with `tofu state pull` or `tofu show -json`",
        ));
    }
    if has("deployment") || has("checkpoint") {
        return match root.at("version").as_index() {
            Some(5..) => Err(later("stack export")),
            Some(3..) => Ok(Kind::Stack),
            _ => Err(invalid(
                "this stack export is too old or has no version; save it again with `pulumi stack export`",
            )),
        };
    }
    if let Some(version) = root.at("format_version").as_str() {
        let sections = ["planned_values", "resource_changes", "output_changes", "resource_drift", "errored"];
        let plan = sections.into_iter().any(has);
        if !matches!(version.split('.').next(), Some("0" | "1")) {
            return Err(later(if plan { "plan" } else { "document" }));
        } else if plan {
            return Ok(Kind::Plan);
        } else if has("provider_schemas") {
            return Err(invalid(format!("this is a provider schema, which goes after --schema; {SAVE}")));
        } else if has("values") || root.members().len() == 1 + usize::from(has("terraform_version")) {
            return Ok(Kind::ShownState);
        }
    }
    if has("lineage") || has("terraform_version") {
        match root.at("version").as_index() {
            Some(5..) => return Err(later("state")),
            Some(4) => return Ok(Kind::State),
            Some(_) if has("backend") => {
                return Err(invalid(
                    "this is a backend's settings, not state; get the state with `terraform state pull`",
                ));
            }
            Some(_) => {
                return Err(invalid(
                    "this state is from Terraform 0.11 or earlier; upgrade it with `terraform state pull`",
                ));
            }
            None => {}
        }
    }
    if is_log(root) {
        return Err(log_stream());
    }
    Err(invalid(
        "this JSON is not a plan, state or stack export; make one with `terraform show -json tfplan`, \
         `terraform state pull` or `pulumi stack export`",
    ))
}
