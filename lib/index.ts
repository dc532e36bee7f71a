export { PropmarkError } from "./errors";
export type { ErrorCode } from "./errors";
export { containsSecret, fromWire, isSecret, isUnknown, mark, redact, toWire, unmark } from "./marks";
export type { Unmarked } from "./marks";
export { Secret, secret, unknown } from "./value";
export type { Json, Properties, Unknown, Value } from "./value";
