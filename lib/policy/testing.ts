import type { EnforcementLevel, PolicyPackConfig, PolicyResourceOptions, Severity } from "@pulumi/policy";
import { Source } from "../draft/source";
import { isObject } from "../envelope";
import { check } from "../errors";
import { native } from "../native";
import type { Properties } from "../value";
import { decode, encode } from "../wire";
import { levelNumber, splitConfig } from "./definition";
import type { PolicyPackArgs } from "./definition";
import { Pack } from "./pack";
import type { Configured, Finding } from "./pack";
import type { Described, Request } from "./resource";
import type { Sdk } from "./sdk";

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
  provider?: { type?: string; name?: string; urn?: string; props: object };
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

function configure({ policies = [], config = {} }: TestPackArgs): Map<string, Configured> {
  check(isObject(config), "`config` must be an object");
  const entries = new Map(Object.entries(config).map(([name, entry]) => [name, splitConfig(entry)]));
  for (const [name, [level]] of entries) {
    check(
      name === "all" || policies.some((p) => p.name === name),
      `\`config\` names no policy with '${name}'`,
    );
    if (level) levelNumber(level);
  }
  return new Map(
    policies.map(({ name, configSchema }) => {
      const [level = entries.get("all")?.[0], settings] = entries.get(name) ?? [];
      const defaults = Object.entries(configSchema?.properties ?? {}).map(([key, schema]) => [
        key,
        schema.default,
      ]);
      return [name, { level, settings: JSON.stringify({ ...Object.fromEntries(defaults), ...settings }) }];
    }),
  );
}

function describe(resources: TestResource[]): Described[] {
  const identify = (type: string, name: string, urn = `urn:pulumi:stack::project::${type}::${name}`) => {
    return { type, name, urn };
  };
  const identities = resources.map(({ type, name = "resource", urn }) => identify(type, name, urn));
  const byName = new Map(identities.map(({ name, urn }) => [name, urn]));
  const urnOf = (reference: string) => byName.get(reference) ?? reference;
  return resources.map(
    ({ type, opts, provider, parent = "", dependencies = [], propertyDependencies = {} }, i) => {
      const providerType = provider?.type ?? `pulumi:providers:${type.split(":")[0]}`;
      const byProperty = Object.entries(propertyDependencies).map(([key, all]) => [
        key,
        { urns: all.map(urnOf) },
      ]);
      return {
        ...identities[i],
        opts: {
          parent: urnOf(parent),
          ...opts,
          deleteBeforeReplaceDefined: opts?.deleteBeforeReplace !== undefined,
        },
        provider: provider ? identify(providerType, provider.name ?? "default", provider.urn) : null,
        parent: urnOf(parent),
        dependencies: dependencies.map(urnOf),
        propertyDependencies: Object.fromEntries(byProperty) as Described["propertyDependencies"],
      };
    },
  );
}

async function withRequest<T>(
  resources: TestResource[],
  answer: (request: Request) => Promise<T>,
): Promise<T> {
  const typed = Array.isArray(resources) && resources.every((resource) => typeof resource?.type === "string");
  check(typed, "each resource must be an object with a `type`");
  const roots = resources.flatMap(({ props, provider }) => [
    encode(props ?? {}),
    encode(provider?.props ?? {}),
  ]);
  const source = new Source(() => native.Session.ofValues(roots, true));
  try {
    return await answer({ source, resources: describe(resources) });
  } finally {
    source.close();
  }
}

function undecidedIn(findings: Finding[]): Undecided[] {
  return findings
    .filter((f) => f.kind === "undecided")
    .map(({ policy, message, path }) => ({ policy, message, path }));
}

function verdict(findings: Finding[]): ValidationResult {
  const violations = findings
    .filter((finding) => finding.kind === "violation")
    .map(({ policy, message, level, urn, severity }) => {
      levelNumber(level);
      return { policy, message, level, ...(urn && { urn }), ...(severity && { severity }) };
    });
  return { violations, undecided: undecidedIn(findings) };
}

/** @internal */
export function makeTestPack(args: TestPackArgs, sdk: Sdk): TestPack {
  check(isObject(args), "testPack takes an object with `policies`");
  const pack = new Pack({ name: "test", version: "0.0.0", args }, sdk);
  pack.config = configure(args);
  pack.setStackTags(args.stackTags ?? {});
  return {
    remediate: (resource) =>
      withRequest([resource], async (request) => {
        const findings = await pack.remediate(request);
        const applied = findings.filter((finding) => finding.kind === "remediated");
        const props = decode(
          request.source.use((session) => session.whole(applied.at(-1)?.part ?? 0)),
        ) as Properties;
        return { props, applied: applied.map(({ policy }) => policy), undecided: undecidedIn(findings) };
      }),
    validate: (resource) => withRequest([resource], async (request) => verdict(await pack.validate(request))),
    validateStack: (all) => withRequest(all, async (request) => verdict(await pack.validateStack(request))),
  };
}
