export { PropmarkError } from "./errors";
export type { ErrorCode } from "./errors";
export { containsSecret, fromWire, isSecret, isUnknown, mark, redact, toWire, unmark } from "./marks";
export type { Unmarked } from "./marks";
export { rewrite } from "./rewrite";
export type { Plain, RewriteOptions, SecretsMode } from "./rewrite";
export { Secret, secret, unknown } from "./value";
export type { Json, Properties, Unknown, Value } from "./value";
