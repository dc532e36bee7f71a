//! The layouts of Pulumi's documents.

use crate::formats::Layout::{self, List, Record, Values, Words};
use crate::formats::Syntax;

pub static EXPORT_SYNTAX: Syntax = Syntax {
    layout: &STACK,
    common: &[("type", &Words), ("inputs", &Values), ("outputs", &Values)],
    identity: "urn",
    pretty: true,
    go_escapes: false,
    keeps_numbers: false,
};

static STACK: Layout = Record(&[
    ("version", &Words),
    ("features", &Words),
    ("deployment", &DEPLOYMENT),
    ("checkpoint", &Record(&[("stack", &Words), ("latest", &DEPLOYMENT)])),
]);
static DEPLOYMENT: Layout = Record(&[
    ("manifest", &Words),
    ("secrets_providers", &Record(&[("state", &Record(&[]))])),
    ("resources", &List(&STACK_RESOURCE)),
    ("pending_operations", &List(&Record(&[("resource", &STACK_RESOURCE)]))),
]);
static STACK_RESOURCE: Layout = Record(&[
    ("urn", &Words),
    ("parent", &Words),
    ("provider", &Words),
    ("dependencies", &Words),
    ("propertyDependencies", &Words),
    ("additionalSecretOutputs", &Words),
    ("aliases", &Words),
    ("deletedWith", &Words),
    ("created", &Words),
    ("modified", &Words),
]);
