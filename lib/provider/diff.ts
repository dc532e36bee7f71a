import { check, checkOptions } from "../errors";
import { core, native } from "../native";
import { compile } from "../rules";
import type { Rules } from "../rules";
import { encode } from "../wire";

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
export function providerDiff(
  olds: unknown,
  news: unknown,
  rules?: Rules,
  options: ProviderDiffOptions = {},
): ProviderDiffResult {
  checkOptions(options, ["outputs"]);
  const { outputs = [] } = options;
  check(Array.isArray(outputs) && outputs.every((key) => typeof key === "string"), "outputs must list keys");
  const [compiled, before, after] = [compile(rules), encode(olds), encode(news)];
  return JSON.parse(core(() => native.providerDiff(compiled, before, after, outputs))) as ProviderDiffResult;
}
