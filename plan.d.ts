// Generated from lib/plan.ts by `npm run build:types`.

type Comparer =
  | "awsAccount"
  | "base64"
  | "case"
  | "dns"
  | "duration"
  | "exactScalar"
  | "float32"
  | "ip"
  | "keyCase"
  | "lastSegment"
  | "oneOrMany"
  | "quantity"
  | "scalar"
  | "timestamp"
  | "trim"
  | "version"
  | "whitespace";
type Decoding = "base64" | "csv" | "json" | "url" | "xml" | "yaml";
type PresetName = keyof Presets;
interface Rule {
  /** No change here or below, even if one side lacks it. It takes no part in matching elements. */
  readonly ignore?: boolean;
  /** A change here or below forces replacement; so does one to an ancestor that holds this path. */
  readonly replace?: boolean;
  /** Secret on both sides, whatever the values say. */
  readonly secret?: boolean;
  /** As `secret`, where the members beside it have all these values. */
  readonly secretIf?: {
    readonly [member: string]: unknown;
  };
  /** A secret here or below has no copies to seek. It stays secret itself. */
  readonly public?: boolean;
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
  /** The service may fill it in: absent on the new side is no change. With `live`, taking it out is an edit. */
  readonly computed?: boolean;
  /** The service does not tell the truth here, so only edits count. Without `live`, `diff` disregards it. */
  readonly writeOnly?: boolean;
  readonly compare?: Comparer | readonly Comparer[];
  /** Each key and its string are one value. For an element of a list, a list stands for all its strings. */
  readonly aliases?: {
    readonly [text: string]: string | readonly string[];
  };
  /** A regular expression, without backreferences or lookaround. Every match is dropped before comparing. */
  readonly strip?: string;
  /** Text here is encoded so, from the outside in. Paths go on inside it, and it equals the same data unencoded. */
  readonly decode?: Decoding | readonly Decoding[];
  /** The preset's rules apply to the value here. Your own beat them. */
  readonly preset?: PresetName;
  /** What it returns for each side's plain value is compared in place of it. It gets no absent or unknown value. */
  normalize?(this: void, value: unknown): unknown;
}
interface Rules {
  readonly [pattern: string]: Rule;
}
interface Presets {
  /** An AWS IAM policy document, as JSON text or as data. */
  iamPolicy(path: string): Rules;
  /** The container definitions of an ECS task, as JSON text or as data. */
  containerDefinitions(path: string): Rules;
  /** A list of `{ address, username, password }`, whose credentials may change without a diff. */
  registryAuth(path: string): Rules;
}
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
/** The user's last word on a document, as in a `--config` file. */
export interface Config {
  readonly $schema?: string;
  /** Rules by a glob on a resource's type, address or URN, in which `*` is any text. All that match add up. */
  readonly resources?: {
    readonly [glob: string]: Rules;
  };
  /** Texts whose copies are never sought. */
  readonly public?: readonly string[];
}
export interface DocumentOptions {
  /** Finds the secrets that only a schema marks, and makes rendering exact. */
  schema?: Schema;
  /** A config, or the text of its file. */
  config?: Config | string | Uint8Array;
  /** Credentials that no document marks. Their copies are sought. */
  secrets?: readonly string[];
  /** The texts of other plans, states, stack exports or saved Pulumi plans, whose secrets are sought too. */
  secretsFrom?: readonly (string | Uint8Array)[];
  /** Hears of what may have been missed: no schema, types that the schema lacks, encrypted secrets. */
  onWarning?: (message: string) => void;
}
/** The text of a plan or a Pulumi preview, or of several in a row. A name titles it in the report. */
export type PlanInput =
  | string
  | Uint8Array
  | {
      readonly name: string;
      readonly text: string | Uint8Array;
    };
/** What can fail a review. A replacement is a destroy too, and `changes` is all that an apply would do. */
export type Gate = "changes" | "destroy" | "replace" | "drift";
export interface ReviewOptions extends DocumentOptions {
  /** `"text"` unless given. The text of `"json"` is a `ReviewReport`. */
  format?: "text" | "markdown" | "json";
  /** Colours text. Unless given: if standard output is a terminal and `NO_COLOR` is not set. */
  color?: boolean;
  /** The most characters to print, for all the plans together. JSON is never cut. */
  maxLength?: number;
  /** Tells the hidden marker of this Markdown comment from those of other jobs. */
  commentId?: string;
  failOn?: readonly Gate[];
}
export interface Review {
  /** The report, without any plan's secrets or their copies. */
  readonly text: string;
  /** Something that `failOn` names is not suppressed, or there is a gate and planning failed. */
  readonly failed: boolean;
}
/** One resource's change in a `ReviewReport`. */
export interface ReviewedChange {
  readonly address: string;
  readonly type: string;
  readonly action:
    | "create"
    | "update"
    | "replace"
    | "delete"
    | "forget"
    | "create-and-forget"
    | "read"
    | "import"
    | "move"
    | "unknown";
  readonly suppressed: boolean;
  /** The differences that the rules left. A path stops at a secret. */
  readonly paths: readonly string[];
  /** The patterns of the rules that removed a difference, if any did. */
  readonly rules?: readonly string[];
  readonly movedFrom?: string;
  readonly imported?: true;
  readonly deposed?: string;
}
/** What the format `"json"` prints. */
export interface ReviewReport {
  readonly version: 1;
  readonly plans: readonly {
    readonly name: string;
    readonly tool: "terraform" | "opentofu" | "pulumi";
    readonly status: "complete" | "partial" | "errored";
    readonly totals: {
      readonly [count in "add" | "change" | "destroy" | "suppressed"]: number;
    };
    readonly changes: readonly ReviewedChange[];
    readonly drift: readonly ReviewedChange[];
    /** The names of the outputs that change. */
    readonly outputs: readonly string[];
    /** The addresses of the actions to invoke. */
    readonly actions: readonly string[];
    readonly warnings: readonly string[];
  }[];
}
/** Prints plans and Pulumi previews as one report, under the config's rules, as `propmark show` does. */
export declare function reviewPlans(plans: PlanInput | readonly PlanInput[], options?: ReviewOptions): Review;
/** The given config, with rules added that suppress the plans' respellings, as `propmark suggest` prints it. */
export declare function suggestConfig(
  plans: PlanInput | readonly PlanInput[],
  options?: DocumentOptions,
): Config;
/**
 * A `Transform` of `node:stream`. A program without Node's types still compiles, by the directive below.
 * @ts-ignore */
export type ScrubStream = import("node:stream").Transform;
/**
 * A stream that passes bytes on as they arrive, with `[secret]` for each copy of the `secrets` and of the
 * secrets in `secretsFrom`. It holds back only an unfinished line, and what may be the start of a longer copy.
 */
export declare function createScrubStream(options: DocumentOptions): ScrubStream;
export interface RenderOptions {
  /** `"text"` unless given. */
  format?: "text" | "markdown";
  /** Colours text. Unless given: if standard output is a terminal and `NO_COLOR` is not set. */
  color?: boolean;
  /** The most characters to print. The totals stay, destroys come first, and a note says what was left out. */
  maxLength?: number;
  /** Its rules suppress noise. It replaces the config given to `parse`, whose marks stay. */
  config?: DocumentOptions["config"];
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
  /**
   * What applying a change gave, with the planned marks on it, the schema's on what was unknown, and a mark on
   * each copy of a secret of the plan or of an earlier result.
   */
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
  options?: Pick<DocumentOptions, "config" | "onWarning">,
): string;
/** A plan, state in either form or a Pulumi stack export, without its secrets and their copies. */
export declare function redactDocument(text: string | Uint8Array, options?: DocumentOptions): string;
/** A place where a secret stands under none of its document's marks. No member holds a secret. */
export interface Leak {
  /** Which document it is in, counting from 1, if the text holds several in a row. */
  readonly document?: number;
  readonly path: string;
  /** Of the resource that it is in. */
  readonly address: string | null;
  /** The path of the secret that it is a copy of; its own path if it is no copy of another. */
  readonly source: string;
  /** `"plain"`, or its encodings from the outside in, such as `"base64, gzip"`. */
  readonly form: string;
}
/** The leaks in such a document, each with where it came from and in what form. */
export declare function explainLeaks(text: string | Uint8Array, options?: DocumentOptions): Leak[];
/** The paths in such a document at which a secret stands under none of its marks. They hold no secret. */
export declare function findLeaks(text: string | Uint8Array, options?: DocumentOptions): string[];

export {};
