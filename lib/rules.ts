import { check } from "./errors";
import { core, native } from "./native";
import { encode } from "./wire";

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

function under(path: string, rules: Rules): Rules {
  check(typeof path === "string", "a preset takes a path");
  const join = (rest: string) => (path === "" ? rest.replace(/^\./, "") : path + rest);
  return Object.fromEntries(Object.entries(rules).map(([rest, rule]) => [join(rest), rule]));
}

const oneOrMany = (...more: Comparer[]): Rule => ({ unordered: "set", compare: ["oneOrMany", ...more] });

/** Rules for well-known values, to spread into your own. */
export const presets: Presets = {
  iamPolicy: (path) =>
    under(path, {
      "": { json: true },
      ".Statement": oneOrMany(),
      ".Statement[*].Action": oneOrMany(),
      ".Statement[*].NotAction": oneOrMany(),
      ".Statement[*].Resource": oneOrMany(),
      ".Statement[*].NotResource": oneOrMany(),
      ".Statement[*].Principal.*": oneOrMany(),
      ".Statement[*].NotPrincipal.*": oneOrMany(),
      ".Statement[*].Condition.*.*": oneOrMany("scalar"),
    }),
  containerDefinitions: (path) =>
    under(path, {
      "": { json: true, key: "name" },
      "[*].environment": { key: "name" },
      "[*].secrets": { key: "name" },
      ".**": { emptyIsAbsent: true },
    }),
  registryAuth: (path) =>
    under(path, {
      "": { json: true },
      "[*].username": { ignore: true },
      "[*].password": { ignore: true, secret: true },
      // Also where one entry, or a map of them, was given by mistake.
      ".**.password": { secret: true },
    }),
};

type Compiled = InstanceType<typeof native.CompiledRules>;

const CACHED = 256;
const cache = new Map<string, Compiled>();

/**
 * Compiles rules, or finds them compiled. They are known by their text, so that a literal in a loop is
 * compiled once and an object that was changed since is compiled again.
 * @internal
 */
export function compile(rules: Rules | undefined): Compiled {
  const text = encode(rules);
  let compiled = cache.get(text);
  if (!compiled) {
    compiled = core(() => new native.CompiledRules(text));
    if (cache.size >= CACHED) cache.delete(cache.keys().next().value as string);
    cache.set(text, compiled);
  }
  return compiled;
}
