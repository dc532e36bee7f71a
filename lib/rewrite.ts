import { inspect } from "node:util";
import { Remediation } from "./draft/remediation";
import type { Dialect } from "./draft/scope";
import { Source } from "./draft/source";
import { PropmarkError, check, checkOptions } from "./errors";
import { native } from "./native";
import type { Secret, Unknown, Value } from "./value";
import { decode, encode } from "./wire";

/**
 * `"copies"` marks what can be recognized as a secret that was moved, embedded or encoded. `"strict"` marks
 * everything that was changed after a secret was read, which also covers hashes and slices.
 */
export type SecretsMode = "copies" | "strict";

export interface RewriteOptions {
  /** The default is `"copies"`. */
  secrets?: SecretsMode;
}

/** A value as an edit sees it: without its secret marks. */
export type Plain<T> = Value extends T
  ? T
  : T extends Secret<infer Inner>
    ? Inner
    : T extends Unknown
      ? T
      : { -readonly [Key in keyof T]: Plain<T[Key]> };

/** @internal */
export function isStrict(secrets: unknown): boolean {
  const known = secrets === undefined || secrets === "copies" || secrets === "strict";
  check(known, '`secrets` must be "copies" or "strict"');
  return secrets === "strict";
}

const dialect: Dialect = {
  unknownError(_, steps) {
    const path = native.printPath(steps);
    return new PropmarkError(
      "UNKNOWN_VALUE",
      `the edit needs an unknown value${path && ` at ${path}`}`,
      path,
    );
  },
};

/**
 * Edits a value as if it were plain, and marks the result as a remediation's is marked. `edit` changes its
 * draft or returns a new value. It rejects with the code `UNKNOWN_VALUE` if the edit needs an unknown.
 */
export async function rewrite<T>(
  value: T,
  edit: (draft: Plain<T>) => unknown,
  options: RewriteOptions = {},
): Promise<Value> {
  check(typeof edit === "function", "the edit must be a function");
  checkOptions(options, ["secrets"]);
  const mode = { strict: isStrict(options.secrets), properties: false };
  const text = encode(value);
  const source = new Source(() => native.Session.ofValues([text], false));
  try {
    const part = await new Remediation(source, dialect, mode).run(0, edit as (draft: unknown) => unknown);
    return decode(source.use((session) => session.whole(part ?? 0)));
  } catch (error) {
    const dump = inspect(error, { depth: null, maxStringLength: null, maxArrayLength: null });
    if (source.scrubFailure(dump) === dump) throw error;
    const { message = error } = Object(error) as { message?: unknown };
    const why = source.scrubFailure(typeof message === "string" ? message : dump);
    throw new PropmarkError("POLICY_FAILED", `the edit failed: ${why}`);
  } finally {
    source.close();
  }
}
