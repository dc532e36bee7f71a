// Generated from lib/policy.ts by `npm run build:types`.

import * as sdk from "@pulumi/policy";
import { EnforcementLevel, PolicyPackConfig, PolicyResourceOptions, Severity } from "@pulumi/policy";

type Value = null | boolean | number | string | Secret<Value> | Unknown | Value[] | Properties;
interface Properties {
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
interface Unknown {
  readonly toString: () => "[unknown]";
  readonly toJSON: () => "[unknown]";
}
/** Whether the value at a path is secret, or inside a secret. It works on a policy's `props`, too. */
export declare function isSecret(value: unknown, path?: string): boolean;
/** Whether the value at a path is unknown, or inside an unknown. On `props`, asking is not reading. */
export declare function isUnknown(value: unknown, path?: string): boolean;
type SecretsMode = "copies" | "strict";
/** The SDK's arguments for a pack, and one more. */
export interface PolicyPackArgs extends sdk.PolicyPackArgs {
  /** How much of what a remediation changes is marked secret. The default is `"copies"`. */
  secrets?: SecretsMode;
}
/** A pack's arguments, and what the engine would tell it. */
export interface TestPackArgs extends PolicyPackArgs {
  /** As a user's policy config. It lies over the defaults in each `configSchema`, and `all` sets every level. */
  config?: PolicyPackConfig;
  stackTags?: Record<string, string>;
}
/** A resource to try a pack on. Its `props` may hold `Secret`s, `unknown` and wire envelopes. */
export interface TestResource {
  type: string;
  name?: string;
  urn?: string;
  props: object;
  opts?: Partial<PolicyResourceOptions>;
  provider?: {
    type?: string;
    name?: string;
    urn?: string;
    props: object;
  };
  /** In a stack, these three refer to other resources by URN or by name. */
  parent?: string;
  dependencies?: string[];
  propertyDependencies?: Record<string, string[]>;
}
/** A policy that needed an unknown. The engine shows its message as an advisory. */
export interface Undecided {
  policy: string;
  message: string;
  path: string;
}
export interface Violation {
  policy: string;
  /** As the engine gets it: the policy's description, then the report on a line of its own. */
  message: string;
  level: EnforcementLevel;
  urn?: string;
  severity?: Severity;
}
export interface RemediationResult {
  /** The inputs that the engine would go on with. */
  props: Properties;
  /** The policies that returned properties, in order. */
  applied: string[];
  undecided: Undecided[];
}
export interface ValidationResult {
  violations: Violation[];
  undecided: Undecided[];
}
/** A pack that runs as its server would run it. A call rejects where the server's would fail. */
export interface TestPack {
  remediate(resource: TestResource): Promise<RemediationResult>;
  validate(resource: TestResource): Promise<ValidationResult>;
  validateStack(resources: TestResource[]): Promise<ValidationResult>;
}
/** The SDK's `PolicyPack`, served by propmark. Its version is that of `package.json` in the working directory. */
export declare class PolicyPack {
  constructor(name: string, args: PolicyPackArgs, initialConfig?: PolicyPackConfig);
}
/** Runs policies through the server's own code, with no server and no Pulumi CLI. */
export declare function testPack(args: TestPackArgs): TestPack;
export * from "@pulumi/policy";

export {};
