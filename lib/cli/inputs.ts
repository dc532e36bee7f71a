import type { NativeSchema } from "../../native/binding";
import { printing } from "../printing";
import type { Command, Flags, Result } from "./arguments";
import { read } from "./files";

/** Loaded on first use, so that a missing binary is reported like any other error. */
export const binding = () => require("../native") as typeof import("../native");

async function schemaOf({ schema }: Flags): Promise<NativeSchema | undefined> {
  if (schema === undefined) return undefined;
  const [{ core, native }, bytes] = [binding(), await read(schema)];
  return core(() => native.NativeSchema.either(bytes));
}

export function style(flags: Flags): { markdown: boolean; color: boolean } {
  const plain = flags["no-color"] || (flags.output ?? "-") !== "-";
  return printing({ format: flags.format, color: plain ? false : undefined });
}

/** A command on one document and its schema. */
export function onDocument(
  work: (
    native: ReturnType<typeof binding>["native"],
    bytes: Buffer,
    schema: NativeSchema | undefined,
    flags: Flags,
  ) => Result,
): Command["run"] {
  return async ([file], flags) => {
    const [{ core, native }, schema, bytes] = [binding(), await schemaOf(flags), await read(file)];
    return core(() => work(native, bytes, schema, flags));
  };
}

export const written = ({ bytes, warnings }: { bytes: Buffer; warnings: string[] }): Result => ({
  output: bytes,
  warnings,
});
