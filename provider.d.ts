// Generated from lib/provider.ts by `npm run build:types`.

import { provider as sdk } from "@pulumi/pulumi";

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
/** Rules by path pattern. Those that match one path add up. */
export interface Rules {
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
type Json =
  | null
  | boolean
  | number
  | string
  | Json[]
  | {
      [key: string]: Json;
    };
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
declare class Schema {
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
interface Change {
  kind: "add" | "delete" | "update";
  /** With `live`: whether `before` is what the user wrote before (an edit) or what the service holds (drift). */
  cause?: "edit" | "drift";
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
interface Suppression {
  path: string;
  /** The rule's pattern. */
  rule: string;
}
interface DiffResult {
  changed: boolean;
  changes: Change[];
  /** The paths of equal values that are secret on one side only. They are no change. */
  remarked: string[];
  suppressed: Suppression[];
}
export interface ProviderDiffOptions {
  /**
   * The keys of `olds` that are no inputs, such as an `arn`. They would otherwise count as deleted, unless
   * `providerOutputs` made `olds`.
   */
  outputs?: readonly string[];
}
/** What the `diff` of a stock or dynamic provider returns. */
export interface ProviderDiffResult {
  changes: boolean;
  /** The top-level keys whose change forces replacement. */
  replaces: string[];
}
/**
 * Compares a resource's old outputs with its new inputs, and with its old inputs too if `providerOutputs` kept
 * them. Top-level keys that begin with `__` are skipped.
 */
export declare function providerDiff(
  olds: unknown,
  news: unknown,
  rules?: Rules,
  options?: ProviderDiffOptions,
): ProviderDiffResult;
/**
 * The outputs for `create`, `update` or `read` to return, in Pulumi's wire form. What a `secret` rule names is
 * marked, and so are its copies. The inputs are kept among them, encrypted, for `providerDiff`.
 * @param given The `inputs` that `create` or `update` got, or the `olds` that `read` got.
 */
export declare function providerOutputs(
  outputs: unknown,
  given:
    | {
        inputs: unknown;
        olds?: never;
      }
    | {
        olds: unknown;
        inputs?: never;
      },
  rules?: Rules,
): {
  [key: string]: Json;
};
/** A provider as `pulumi.provider.main` takes it. What it returns may hold `Secret`s and `unknown`. */
export interface Provider extends sdk.Provider {
  /**
   * Gets the provider's configuration before any resource is touched: plain values, with JSON-encoded
   * settings unfolded, and with the newest credentials that the engine has shown.
   */
  configure?(config: { [key: string]: Json }): void | Promise<void>;
}
export interface MainOptions {
  /** The package's schema, or its JSON text. Unless given: the provider's own `schema` or `getSchema()`. */
  schema?: Schema | string | Uint8Array;
  /** Rules for the provider's configuration. */
  config?: Rules;
  /** Rules by resource type. */
  resources?: {
    readonly [type: string]: Rules;
  };
  /**
   * What `DiffConfig` answers when only ignored configuration changed. With `"same"`, the default,
   * `up --refresh` can use a stale credential. `"update"` updates the provider in place, never replacing it.
   */
  onIgnoredConfig?: "same" | "update";
}
/**
 * Stands in for `pulumi.provider.main`. It adds `CheckConfig`, `DiffConfig`, `configure` and a detailed
 * `Diff`, marks the secrets in what the provider returns, and takes them out of what it throws.
 */
export declare function main(provider: Provider, args: string[], options?: MainOptions): Promise<void>;
/** The options of `main`, and what the engine would tell the provider. */
export interface TestProviderOptions extends MainOptions {
  /** The provider's configuration. `configure` gets it before the first resource. */
  settings?: object;
}
/** A resource as a program declares it. Its `inputs` may hold `Secret`s and wire envelopes. */
export interface TestResource {
  type: string;
  name?: string;
  inputs: object;
}
/** A resource as the engine would store it. */
export interface TestState {
  urn: string;
  id: string;
  inputs: Properties;
  outputs: Properties;
}
/** What the engine would be told. Where the provider's own `diff` decides, `changes` is empty. */
export interface TestDiff extends DiffResult {
  /** The top-level keys whose change forces replacement. */
  replaces: string[];
}
/** Whether a resource is left alone once it is applied. It is safe to print. */
export interface Convergence {
  converges: boolean;
  /** The step after which the engine would see a change. Absent if there is none. */
  after?: "create" | "update" | "refresh";
  /** The false diff. */
  diff: TestDiff;
  /** The type's rules, with those added that would end the false diff. */
  rules: Rules;
  /** The paths that no rule explains. */
  unexplained: string[];
  /** All of that as text, for an assertion's message. Empty if the resource converges. */
  message: string;
  /** The rules whose path the schema does not have. */
  warnings: string[];
}
/** A provider that runs as `main` would run it. A call rejects where the engine would fail. */
export interface TestProvider {
  /**
   * Creates the resource, and compares it with its own inputs at once and after a refresh. Does the same after
   * applying each of `updates`, and at last deletes it.
   */
  converges(
    resource: TestResource & {
      updates?: readonly object[];
    },
  ): Promise<Convergence>;
  check(resource: TestResource): Promise<{
    inputs: Properties;
    failures: {
      property?: string;
      reason?: string;
    }[];
  }>;
  /** Checks the inputs, and creates the resource. */
  create(resource: TestResource): Promise<TestState>;
  /** Refreshes it. Gives nothing if it is gone. */
  read(state: TestState): Promise<TestState | undefined>;
  /** Reads a resource that is not in state. Gives nothing if there is none. */
  import(resource: { type: string; name?: string; id: string }): Promise<TestState | undefined>;
  /** Checks the inputs, and compares. */
  diff(state: TestState, inputs: object): Promise<TestDiff>;
  /** Does what `pulumi up` would do with these inputs: nothing, an update, or a replacement. */
  update(state: TestState, inputs: object): Promise<TestState>;
  delete(state: TestState): Promise<void>;
}
/** Runs a provider through the code of `main`, with no engine and no server. */
export declare function testProvider(provider: Provider, options?: TestProviderOptions): TestProvider;

export {};
