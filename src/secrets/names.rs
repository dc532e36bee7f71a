//! Whether a name says that its value is a credential.

use smallvec::SmallVec;

/// Words that name a credential, also at the end of a longer word: `PGPASSWORD`.
const ENDINGS: [&str; 16] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "secret",
    "token",
    "credential",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "privkey",
    "authkey",
    "masterkey",
    "licensekey",
    "pwd",
];

/// Words that name a credential only when they stand alone: `pin`, but not `spin`.
fn is_short_credential(word: &str) -> bool {
    matches!(
        word,
        "pw" | "pass"
            | "dbpass"
            | "dbpw"
            | "rootpw"
            | "bindpw"
            | "requirepass"
            | "masterauth"
            | "storepass"
            | "keypass"
            | "pin"
            | "pincode"
            | "psk"
            | "otp"
            | "totp"
            | "cred"
            | "cvv"
            | "cvc"
    )
}

/// Words that name a credential only as the last of a name: `basic_auth`, but not `auth_provider`.
fn is_final_credential(word: &str) -> bool {
    matches!(word, "auth" | "authorization" | "bearer" | "jwt" | "pat" | "sas")
}

/// Words that, after a credential's, make the name point to it or describe it: `secret_name`, `token_ttl`.
fn describes(word: &str) -> bool {
    matches!(
        word,
        "name"
            | "id"
            | "identifier"
            | "arn"
            | "ref"
            | "reference"
            | "selector"
            | "alias"
            | "label"
            | "tag"
            | "file"
            | "filename"
            | "path"
            | "dir"
            | "directory"
            | "location"
            | "url"
            | "uri"
            | "endpoint"
            | "host"
            | "port"
            | "region"
            | "namespace"
            | "prefix"
            | "suffix"
            | "header"
            | "field"
            | "param"
            | "parameter"
            | "env"
            | "var"
            | "variable"
            | "source"
            | "provider"
            | "manager"
            | "store"
            | "vault"
            | "ring"
            | "engine"
            | "backend"
            | "mount"
            | "volume"
            | "type"
            | "kind"
            | "mode"
            | "method"
            | "format"
            | "algorithm"
            | "spec"
            | "usage"
            | "size"
            | "length"
            | "len"
            | "bit"
            | "count"
            | "limit"
            | "version"
            | "ttl"
            | "timeout"
            | "lifetime"
            | "duration"
            | "validity"
            | "age"
            | "day"
            | "hour"
            | "minute"
            | "second"
            | "period"
            | "interval"
            | "window"
            | "expiry"
            | "expire"
            | "expiration"
            | "date"
            | "time"
            | "at"
            | "rotation"
            | "policy"
            | "enabled"
            | "disabled"
            | "required"
            | "status"
            | "state"
            | "description"
            | "owner"
            | "user"
            | "username"
            | "issuer"
            | "audience"
            | "scope"
            | "role"
            | "permission"
            | "fingerprint"
            | "pattern"
            | "regex"
            | "reset"
            | "authentication"
            | "encryption"
            | "helper"
            | "command"
            | "process"
            | "through"
            | "pair"
    )
}

/// First words that make the name a switch or a count: `use_token`, `max_tokens`.
fn is_switch(word: &str) -> bool {
    matches!(
        word,
        "skip"
            | "use"
            | "enable"
            | "disable"
            | "is"
            | "has"
            | "require"
            | "allow"
            | "create"
            | "manage"
            | "generate"
            | "rotate"
            | "automount"
            | "max"
            | "min"
            | "minimum"
            | "maximum"
            | "num"
    )
}

/// Words before `key` that make it an index or a public key.
fn is_open_key(word: &str) -> bool {
    matches!(
        word,
        "public"
            | "pub"
            | "authorized"
            | "partition"
            | "sort"
            | "hash"
            | "range"
            | "foreign"
            | "row"
            | "shard"
            | "index"
            | "lookup"
            | "unique"
            | "dist"
            | "distribution"
            | "clustering"
            | "group"
            | "grouping"
            | "cache"
            | "idempotency"
            | "dedup"
            | "tag"
            | "label"
            | "annotation"
            | "metadata"
            | "attribute"
            | "topology"
            | "taint"
            | "toleration"
            | "map"
            | "object"
            | "s3"
            | "bucket"
            | "blob"
            | "file"
            | "state"
            | "tfstate"
            | "kms"
            | "managed"
            | "project"
            | "config"
            | "parameter"
            | "property"
            | "field"
            | "each"
            | "match"
            | "selector"
            | "context"
            | "condition"
            | "header"
            | "query"
    )
}

/// Splits a name at punctuation, digits that end a word, and capitals: `APIToken2` is `API`, `Token`, `2`.
pub(super) fn split_words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let bytes = rest.as_bytes();
            let starts_word = |&at: &usize| {
                let lower_follows = || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
                bytes[at].is_ascii_uppercase() && (!bytes[at - 1].is_ascii_uppercase() || lower_follows())
            };
            let (word, after) = rest.split_at((1..bytes.len()).find(starts_word).unwrap_or(bytes.len()));
            rest = after;
            Some(word).filter(|word| !word.is_empty())
        })
    })
}

/// No name is longer. It bounds the cost of a key that is really data.
const LONGEST_NAME: usize = 128;

/// Whether a key, a variable or a setting of this name holds a credential: `password`, `apiToken`, `tlsKey`.
///
/// A bare `key` does not, nor does a name that only points to a credential or describes it.
pub fn is_credential_name(name: &str) -> bool {
    let name = &name[(name.len().saturating_sub(LONGEST_NAME)..name.len())
        .find(|&at| name.is_char_boundary(at))
        .unwrap_or(0)..];
    let mut lower: SmallVec<[u8; LONGEST_NAME]> = SmallVec::new();
    for word in split_words(name) {
        lower.extend(word.bytes().map(|byte| byte.to_ascii_lowercase()));
        lower.push(b' ');
    }
    let words = std::str::from_utf8(&lower).unwrap_or_default().split_ascii_whitespace();
    let words: SmallVec<[&str; 8]> = words.map(stem).filter(|word| !word.is_empty()).collect();
    if words.len() > 1 && is_switch(words[0]) {
        return false;
    }
    for (at, &word) in words.iter().enumerate().rev() {
        let (before, after) = (at.checked_sub(1).map(|at| words[at]), words.get(at + 1).copied());
        if word == "key" {
            let holds_it = matches!(after, Some("material" | "data" | "pem" | "base64" | "b64"));
            return before.map_or(holds_it, |before| !is_open_key(before));
        }
        if is_short_credential(word)
            || ENDINGS.iter().any(|ending| word.ends_with(ending))
            || (after.is_none() && is_final_credential(word))
        {
            // Helm's `existingSecret` and Kubernetes' `imagePullSecrets` hold the names of secrets.
            return !matches!(
                (before, word),
                (Some("existing" | "pull"), "secret") | (Some("proxy"), "pass")
            );
        }
        if describes(word) {
            return false;
        }
    }
    false
}

/// A word without the `s` of a plural, or the digits of `password2`.
fn stem(word: &str) -> &str {
    match word {
        "s3" | "base64" | "b64" | "is" | "has" | "sas" | "kms" | "status" | "alias" => word,
        _ if word.ends_with("ss") => word,
        _ => {
            let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
            word.strip_suffix('s').filter(|stem| !stem.ends_with('s')).unwrap_or(word)
        }
    }
}

/// Whether a key holds the value that a `name` beside it names: `value`, `ParameterValue`, `data`.
pub(super) fn holds_named_value(key: &str) -> bool {
    const HOLDERS: [&str; 8] =
        ["value", "values", "data", "content", "text", "string", "plaintext", "default"];
    let last = split_words(key).filter(|word| !matches!(*word, "wo" | "base64" | "b64")).last();
    last.is_some_and(|word| HOLDERS.iter().any(|holder| word.eq_ignore_ascii_case(holder)))
}
