import type { NativeOptions } from "../../native/binding";
import { check } from "../errors";
import type { Command, Flags, Result } from "./arguments";
import { read } from "./files";
import { SECRET_FLAGS, SECRET_USAGE, binding, optionsOf, written } from "./inputs";

type Native = ReturnType<typeof binding>["native"];

function onFile(
  work: (native: Native, bytes: Buffer, options: NativeOptions, flags: Flags) => Result,
): Command["run"] {
  return async ([file], flags) => {
    const [{ core, native }, options, bytes] = [binding(), await optionsOf(flags), await read(file)];
    return core(() => work(native, bytes, options, flags));
  };
}

const redact: Command = {
  files: ["FILE"],
  flags: [...SECRET_FLAGS],
  usage: SECRET_USAGE,
  summary: "Take the secrets and their copies out of a plan, preview, state or stack export.",
  run: onFile((native, bytes, options) => written(native.redactDocument(bytes, options))),
};

const mark: Command = {
  files: ["FILE"],
  flags: ["schema"],
  usage: "--schema F",
  summary: "Add the schema's marks to state or a plan. The secrets stay in the clear.",
  run: onFile((native, bytes, options, flags) => {
    check(
      flags.schema !== undefined,
      "mark needs --schema; save one with `terraform providers schema -json`",
    );
    return written(native.markDocument(bytes, options));
  }),
};

const leaks: Command = {
  files: ["FILE"],
  flags: [...SECRET_FLAGS],
  usage: SECRET_USAGE,
  summary: "List the paths where a secret stands unmarked. Exits 1 if there are any.",
  run: onFile((native, bytes, options) => {
    const { paths, warnings } = native.findLeaks(bytes, options);
    return { output: paths.map((path) => `${path}\n`).join(""), warnings, found: paths.length > 0 };
  }),
};

export const commands = { redact, mark, leaks };
