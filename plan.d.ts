// Generated from lib/plan.ts by `npm run build:types`.

type Value = null | boolean | number | string | Secret<Value> | Unknown | Value[] | Properties;
interface Properties {
  [key: string]: Value;
}
declare class Secret<T = unknown> {
  constructor(value: T);
  /** The plain value. */
  get value(): T;
  set value(value: T);
  readonly toString: () => "[secret]";
  readonly toJSON: () => "[secret]";
}
interface Unknown {
  readonly toString: () => "[unknown]";
  readonly toJSON: () => "[unknown]";
}
interface TypeOptions {
  kind?: "resource" | "data" | "ephemeral" | "provider";
}
interface SchemaRules {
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
type Comparer =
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
interface Rule {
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
interface Rules {
  readonly [pattern: string]: Rule;
}
export interface DocumentOptions {
  /** Finds the secrets that only a schema marks, and makes rendering exact. */
  schema?: Schema;
  /** Hears of what may have been missed: no schema, types that the schema lacks, encrypted secrets. */
  onWarning?: (message: string) => void;
}
export interface RenderOptions {
  /** `"text"` unless given. */
  format?: "text" | "markdown";
  /** Colours text. Unless given: if standard output is a terminal and `NO_COLOR` is not set. */
  color?: boolean;
  /** The most characters to print. The totals stay, destroys come first, and a note says what was left out. */
  maxLength?: number;
}
/** What a plan does to one resource. */
export interface ResourceChange {
  /** As in the plan, so that `applied` finds it: a secret that is used as an instance key stands in it. */
  readonly address: string;
  readonly type: string;
  /** The key of an object left over from a failed replacement. It shares its address with the current one. */
  readonly deposed?: string;
  /** As Terraform spells them: `["no-op"]`, `["update"]`, `["delete", "create"]` and so on. */
  readonly actions: readonly string[];
  /** With its secrets and their copies marked. Null if the resource does not exist yet. */
  readonly before: Value;
  /** Also with its unknowns. Null if the resource is to go. */
  readonly after: Value;
  /** The paths that force replacement. */
  readonly replacePaths: readonly string[];
}
/** One resource, from a provider's own values. */
export interface PlannedResource {
  address: string;
  type: string;
  /** Null or absent for a resource to create. */
  before?: unknown;
  /** Null or absent for a resource to destroy. */
  after?: unknown;
  /** They decide what is a change, what forces replacement and what else is secret. */
  rules?: Rules;
  /** Adds its marks to both sides, and its rules to the others. */
  schema?: Schema;
}
/** A Terraform or OpenTofu plan, or one built from a provider's own values. */
export declare class Plan {
  private constructor();
  /** Reads the output of `show -json`, or what `serialize` gave. */
  static parse(text: string | Uint8Array, options?: DocumentOptions): Plan;
  /** A plan with no changes, to `add` to. */
  static empty(): Plan;
  /** Each resource's change, no-ops included. */
  get changes(): readonly ResourceChange[];
  /** Works out what happens to a resource and adds that to this plan. Returns this plan. */
  add(resource: PlannedResource): this;
  /** What applying a change gave, with the planned marks on it, and the schema's on what was unknown. */
  applied(address: string, result: unknown): Value;
  /** A plan that is safe to share, and renders the same. */
  redact(): Plan;
  /** Prints the plan without its secrets and their copies. */
  render(options?: RenderOptions): string;
  /** Terraform's JSON plan, with the schemas of its types. Unless it was redacted, its secrets are in the clear. */
  serialize(): string;
}
/** Raw state with the schema's marks added to `sensitive_attributes`. Its secrets stay in the clear. */
export declare function markState(
  text: string | Uint8Array,
  schema: Schema,
  options?: Pick<DocumentOptions, "onWarning">,
): string;
/** A plan, state in either form or a Pulumi stack export, without its secrets and their copies. */
export declare function redactDocument(text: string | Uint8Array, options?: DocumentOptions): string;
/** The paths in such a document at which a secret stands under none of its marks. They hold no secret. */
export declare function findLeaks(text: string | Uint8Array, options?: DocumentOptions): string[];

export {};
