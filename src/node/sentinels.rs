use napi_derive::napi;

use crate::codec::wire;

/// Pulumi's sentinels, so that TypeScript need not spell them again.
#[napi(object)]
pub struct Sentinels {
    pub signature: String,
    pub secret: String,
    pub output: String,
    pub asset: String,
    pub archive: String,
    pub unknown: String,
    pub unknowns: Vec<String>,
}

#[napi]
pub fn sentinels() -> Sentinels {
    Sentinels {
        signature: wire::SIGNATURE.into(),
        secret: wire::SECRET.into(),
        output: wire::OUTPUT.into(),
        asset: wire::ASSET.into(),
        archive: wire::ARCHIVE.into(),
        unknown: wire::UNKNOWN.into(),
        unknowns: wire::UNKNOWNS.map(String::from).into(),
    }
}
