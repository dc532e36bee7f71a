// Generated from lib/policy.ts by `npm run build:types`.

import * as sdk from "@pulumi/policy";
import {
  EnforcementLevel,
  PolicyPackConfig,
  PolicyResourceOptions,
  ResourceValidationArgs,
  Severity,
} from "@pulumi/policy";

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
/** What `unsecret` gives. It reads, prints and stringifies as its value. */
export interface Unsecret<T = unknown> {
  readonly value: T;
}
/**
 * In what a remediation or `rewrite` returns: says that a value is neither a copy of a secret nor derived from
 * one, whatever it looks like. A slot that was secret stays so, and so does a `Secret` in the value.
 */
export declare function unsecret<T>(value: T): Unsecret<T>;
/** The type of `unknown`. */
export interface Unknown {
  readonly toString: () => "[unknown]";
  readonly toJSON: () => "[unknown]";
}
/** The one unknown value: something that a preview or a plan cannot know yet. */
export declare const unknown: Unknown;
/** Whether the value at a path is secret, or inside a secret. It works on a policy's `props`, too. */
export declare function isSecret(value: unknown, path?: string): boolean;
/** Whether the value at a path is unknown, or inside an unknown. On `props`, asking is not reading. */
export declare function isUnknown(value: unknown, path?: string): boolean;
/**
 * What a remediation wrote becomes secret if, under `"copies"`, it is a secret that was moved or holds a copy of
 * one; under `"derived"`, also if it depends on one, as a second run on decoys shows; under `"strict"`, if it was
 * written after a secret was read.
 */
export type SecretsMode = "copies" | "derived" | "strict";
/** The SDK's policy on one resource, and one more setting. */
export interface ResourceValidationPolicy extends sdk.ResourceValidationPolicy {
  /** How much of what its remediation changes is marked secret. The default is the pack's. */
  secrets?: SecretsMode;
}
export type Policies = (ResourceValidationPolicy | sdk.StackValidationPolicy)[];
/** The SDK's arguments for a pack, and one more. */
export interface PolicyPackArgs extends sdk.PolicyPackArgs {
  policies: Policies;
  /** How much of what a remediation changes is marked secret. The default is `"copies"`. */
  secrets?: SecretsMode;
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
/** A pack's arguments, and what the engine would tell it. */
export interface TestPackArgs extends PolicyPackArgs {
  /** As a user's policy config. It lies over the defaults in each `configSchema`, and `all` sets every level. */
  config?: PolicyPackConfig;
  stackTags?: Record<string, string>;
  /** The stack's configuration by key, such as `app:dbPassword`. The `Secret`s in it are sought. */
  stackConfig?: Record<string, unknown>;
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
/** A mark that propmark added to what a remediation returned. */
export interface AddedMark {
  path: string;
  /**
   * It was a secret that was `moved`; holds a `copy` of one; has a `key` that holds one; is `derived` from one;
   * was written in `strict` mode after one was read; or has `overwritten` one.
   */
  reason: "moved" | "copy" | "key" | "derived" | "strict" | "overwritten";
  /**
   * The secret's path in the properties, or under `provider` or `config`. For `derived` and `strict`, the
   * secrets that were read, with commas between them.
   */
  source: string;
}
export interface RemediationResult {
  /** The inputs that the engine would go on with, typed as a policy's are. They may hold `Secret`s and `unknown`. */
  props: ResourceValidationArgs["props"];
  /** Each mark in `props` that propmark added, and why. */
  marks: AddedMark[];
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
export interface GuardOptions {
  /** The level of a copy that can only be reported, as it is of another resource's secret. The default is `"advisory"`. */
  betweenResources?: "advisory" | "mandatory" | "disabled";
}
/**
 * Two policies, with levels of their own. One marks each plain input that holds a copy of a secret of its
 * resource, of its provider or of the stack's configuration. The other reports the copies that are left in the stack.
 */
export declare function guardSecrets(options?: GuardOptions): Policies;
/** The SDK's `PolicyPack`, served by propmark. Its version is that of `package.json` in the working directory. */
export declare class PolicyPack {
  constructor(name: string, args: PolicyPackArgs, initialConfig?: PolicyPackConfig);
}
/** Runs policies through the server's own code, with no server and no Pulumi CLI. */
export declare function testPack(args: TestPackArgs): TestPack;
export * from "@pulumi/policy";

export {};
