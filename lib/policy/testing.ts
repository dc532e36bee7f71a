import type { EnforcementLevel, PolicyPackConfig, Severity } from "@pulumi/policy";
import { isObject } from "../envelope";
import { check } from "../errors";
import type { Properties } from "../value";
import { decode } from "../wire";
import { levelNumber } from "./definition";
import type { PolicyPackArgs } from "./definition";
import { configure, withRequest } from "./local";
import type { TestResource } from "./local";
import { Pack } from "./pack";
import type { Finding } from "./pack";
import type { Sdk } from "./sdk";

/** A pack's arguments, and what the engine would tell it. */
export interface TestPackArgs extends PolicyPackArgs {
  /** As a user's policy config. It lies over the defaults in each `configSchema`, and `all` sets every level. */
  config?: PolicyPackConfig;
  stackTags?: Record<string, string>;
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
