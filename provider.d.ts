// Generated from lib/provider.ts by `npm run build:types`.

import { provider as sdk } from "@pulumi/pulumi";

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
export interface ProviderDiffOptions {
  /** The keys of `olds` that are no inputs, such as an `arn`. They would otherwise count as deleted. */
  outputs?: readonly string[];
}
/** What the `diff` of a stock or dynamic provider returns. */
export interface ProviderDiffResult {
  changes: boolean;
  /** The top-level keys whose change forces replacement. */
  replaces: string[];
}
/** Compares a resource's old outputs with its new inputs. Top-level keys that begin with `__` are skipped. */
export declare function providerDiff(
  olds: unknown,
  news: unknown,
  rules?: Rules,
  options?: ProviderDiffOptions,
): ProviderDiffResult;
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

export {};
