// Generated from lib/index.ts by `npm run build:types`.

/** What went wrong. Codes are stable; a later release may add more. */
export type ErrorCode =
  | "INTERNAL"
  | "INVALID_ARGUMENT"
  | "INVALID_DOCUMENT"
  | "INVALID_JSON"
  | "INVALID_MESSAGE"
  | "INVALID_PATH"
  | "INVALID_RULE"
  | "INVALID_SCHEMA"
  | "INVALID_VALUE"
  | "LIMIT_EXCEEDED"
  | "MISSING_BINARY"
  | "POLICY_FAILED"
  | "UNKNOWN_TYPE"
  | "UNKNOWN_VALUE"
  | "UNSAFE_OUTPUT"
  | "UNSUPPORTED_SDK";
/** Every error that propmark raises. It never holds a secret. */
export declare class PropmarkError extends Error {
  readonly code: ErrorCode;
  /** Where in the value the fault is, if it is in one place. */
  readonly path?: string;
  constructor(code: ErrorCode, message: string, path?: string);
}
/** Plain JSON data. */
export type Json =
  | null
  | boolean
  | number
  | string
  | Json[]
  | {
      [key: string]: Json;
    };
/** JSON data in which any node may be a `Secret` or `unknown`. */
export type Value = null | boolean | number | string | Secret<Value> | Unknown | Value[] | Properties;
/** A value that is an object. */
export interface Properties {
  [key: string]: Value;
}
/** A secret value. It prints and stringifies as `[secret]`. */
export declare class Secret<T = unknown> {
  constructor(value: T);
  /** The plain value. */
  get value(): T;
  set value(value: T);
  readonly toString: () => "[secret]";
  readonly toJSON: () => "[secret]";
}
/** Marks a value as secret. One that is secret already is not wrapped again. */
export declare function secret<T>(value: Secret<T>): Secret<T>;
export declare function secret<T>(value: T): Secret<T>;
/** The type of `unknown`. */
export interface Unknown {
  readonly toString: () => "[unknown]";
  readonly toJSON: () => "[unknown]";
}
/** The one unknown value: something that a preview or a plan cannot know yet. */
export declare const unknown: Unknown;
/** Plain data, and where its marks were. */
export interface Unmarked {
  /** Every secret in the clear, and null for each unknown. */
  value: Json;
  /** The path of each outermost secret. */
  secrets: string[];
  unknowns: string[];
}
/** Whether the value at a path is secret, or inside a secret. It works on a policy's `props`, too. */
export declare function isSecret(value: unknown, path?: string): boolean;
/** Whether the value at a path is unknown, or inside an unknown. On `props`, asking is not reading. */
export declare function isUnknown(value: unknown, path?: string): boolean;
/** Whether any part of the value is secret. */
export declare function containsSecret(value: unknown): boolean;
/** A copy in which every path that matches a pattern is secret. */
export declare function mark(value: unknown, patterns: string | readonly string[]): Value;
/** Takes the marks off, and lists where they were. */
export declare function unmark(value: unknown): Unmarked;
/** Plain JSON that is safe to print: `[secret]` for each secret and each copy of one, and `[unknown]`. */
export declare function redact(value: unknown): Json;
/** The value as Pulumi wire JSON. Its secrets are in the clear, inside envelopes. */
export declare function toWire(value: unknown): Json;
/** Pulumi wire JSON as a value. Assets, archives, references and plain outputs stay in their envelopes. */
export declare function fromWire(json: unknown): Value;
/**
 * `"copies"` marks what can be recognized as a secret that was moved, embedded or encoded. `"strict"` marks
 * everything that was changed after a secret was read, which also covers hashes and slices.
 */
export type SecretsMode = "copies" | "strict";
export interface RewriteOptions {
  /** The default is `"copies"`. */
  secrets?: SecretsMode;
}
/** A value as an edit sees it: without its secret marks. */
export type Plain<T> = Value extends T
  ? T
  : T extends Secret<infer Inner>
    ? Inner
    : T extends Unknown
      ? T
      : {
          -readonly [Key in keyof T]: Plain<T[Key]>;
        };
/**
 * Edits a value as if it were plain, and marks the result as a remediation's is marked. `edit` changes its
 * draft or returns a new value. It rejects with the code `UNKNOWN_VALUE` if the edit needs an unknown.
 */
export declare function rewrite<T>(
  value: T,
  edit: (draft: Plain<T>) => unknown,
  options?: RewriteOptions,
): Promise<Value>;
/** Tells apart types that share a name. Without it, a resource comes first. */
export interface TypeOptions {
  kind?: "resource" | "data" | "ephemeral" | "provider";
}
/** The diff rules that a schema implies, by pattern. */
export interface SchemaRules {
  [pattern: string]: {
    secret?: true;
    replace?: true;
    unordered?: "set";
  };
}
/** What a provider declares about its types: which parts are secret, force replacement or have no order. */
export declare class Schema {
  private constructor();
  /** Reads the output of `terraform providers schema -json`, or of `tofu`. A type is parsed on first use. */
  static fromTerraform(text: string | Uint8Array): Schema;
  /** Reads a Pulumi package's `schema.json`. Its provider's type is the package's name. */
  static fromPulumi(text: string | Uint8Array): Schema;
  /** Whether the schema has this type. */
  has(type: string, options?: TypeOptions): boolean;
  /** A copy of the value with the schema's marks added to its own. A type that the schema lacks is an error. */
  mark(type: string, value: unknown, options?: TypeOptions): Value;
  /** The `secret`, `replace` and `unordered` rules of a type, to pass to `diff` or spread among your own. */
  rules(type: string, options?: TypeOptions): SchemaRules;
}
/** A way in which two spellings mean the same. A value that it cannot parse is compared as it is. */
export type Comparer =
  | "base64"
  | "case"
  | "dns"
  | "duration"
  | "ip"
  | "lastSegment"
  | "oneOrMany"
  | "scalar"
  | "timestamp"
  | "trim";
/** How the values at the paths that match a pattern are compared. */
export interface Rule {
  /** No change here or below, even if one side lacks it. It takes no part in matching elements. */
  readonly ignore?: boolean;
  /** A change here or below forces replacement; so does one to an ancestor that holds this path. */
  readonly replace?: boolean;
  /** Secret on both sides, whatever the values say. */
  readonly secret?: boolean;
  /** A string here holds JSON, and paths go on inside it. */
  readonly json?: boolean;
  /** `true`: order is nothing, counts matter. `"set"`: counts are nothing too. */
  readonly unordered?: boolean | "set";
  /** The list is unordered, and elements that differ are paired by this field, or these. */
  readonly key?: string | readonly string[];
  /** Absent or null equals this value. */
  readonly default?: unknown;
  /** `""`, `[]` and `{}` equal absent. */
  readonly emptyIsAbsent?: boolean;
  /** The server may fill it in: absent on the new side is no change. */
  readonly computed?: boolean;
  readonly compare?: Comparer | readonly Comparer[];
}
/** Rules by path pattern. Those that match one path add up. */
export interface Rules {
  readonly [pattern: string]: Rule;
}
/** Rules for well-known values, to spread into your own. Each takes the pattern where the value stands. */
export interface Presets {
  /** An AWS IAM policy document, as JSON text or as data. */
  iamPolicy(path: string): Rules;
  /** The container definitions of an ECS task, as JSON text or as data. */
  containerDefinitions(path: string): Rules;
  /** A list of `{ address, username, password }`, whose credentials may change without a diff. */
  registryAuth(path: string): Rules;
}
/** Rules for well-known values, to spread into your own. */
export declare const presets: Presets;
/** One difference. */
export interface Change {
  kind: "add" | "delete" | "update";
  /** It stops at a secret. An index counts in `news`, but the last one of a deleted element in `olds`. */
  path: string;
  /** Whether a `replace` rule covers it. */
  replace: boolean;
  /** Whether `before` and `after` are `Secret`s. If not, they may still contain some. */
  secret: boolean;
  /** Absent from an add. */
  before?: Value;
  /** Absent from a delete. */
  after?: Value;
}
/** A difference that a rule hid. */
export interface Suppression {
  path: string;
  /** The rule's pattern. */
  rule: string;
}
/** What `diff` found. It is safe to print. */
export interface DiffResult {
  changed: boolean;
  changes: Change[];
  /** The paths of equal values that are secret on one side only. They are no change. */
  remarked: string[];
  suppressed: Suppression[];
}
export interface RenderDiffOptions {
  /** `"text"` unless given. */
  format?: "text" | "markdown";
  /** Colours text. Unless given: if standard output is a terminal and `NO_COLOR` is not set. */
  color?: boolean;
  /** Also lists what each rule suppressed. */
  suppressed?: boolean;
}
/** Compares two values under rules. */
export declare function diff(olds: unknown, news: unknown, rules?: Rules): DiffResult;
/**
 * `actual`, but ordered and spelled as `desired` wherever the rules call them equal. It keeps `actual`'s
 * ignored and computed values and both sides' marks, and puts unmatched elements last.
 */
export declare function align(actual: unknown, desired: unknown, rules?: Rules): Value;
/** Prints what `diff` found, without its secrets. */
export declare function renderDiff(result: DiffResult, options?: RenderDiffOptions): string;

export {};
