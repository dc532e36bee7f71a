import { check } from "../errors";
import type { Command } from "./arguments";
import { onDocument, written } from "./inputs";

const redact: Command = {
  files: ["FILE"],
  flags: ["schema"],
  usage: "[--schema F]",
  summary: "Take the secrets and their copies out of a plan, state or Pulumi stack export.",
  run: onDocument((native, bytes, schema) => written(native.redactDocument(bytes, schema))),
};

const mark: Command = {
  files: ["FILE"],
  flags: ["schema"],
  usage: "--schema F",
  summary: "Add the schema's marks to state or a plan. The secrets stay in the clear.",
  run: onDocument((native, bytes, schema) => {
    check(schema !== undefined, "mark needs --schema; save one with `terraform providers schema -json`");
    return written(native.markDocument(bytes, schema));
  }),
};

const leaks: Command = {
  files: ["FILE"],
  flags: ["schema"],
  usage: "[--schema F]",
  summary: "List the paths where a secret stands unmarked. Exits 1 if there are any.",
  run: onDocument((native, bytes, schema) => {
    const { paths, warnings } = native.findLeaks(bytes, schema);
    return { output: paths.map((path) => `${path}\n`).join(""), warnings, found: paths.length > 0 };
  }),
};

export const commands = { redact, mark, leaks };
