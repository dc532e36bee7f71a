import type { NativeSchema } from "../../native/binding";
import { check } from "../errors";
import { printing } from "../printing";
import type { Command, Flags, Result } from "./arguments";
import { read } from "./files";

/** Loaded on first use, so that a missing binary is reported like any other error. */
const binding = () => require("../native") as typeof import("../native");

async function schemaOf({ schema }: Flags): Promise<NativeSchema | undefined> {
  if (schema === undefined) return undefined;
  const [{ core, native }, bytes] = [binding(), await read(schema)];
  return core(() => native.NativeSchema.either(bytes));
}

function style(flags: Flags): { markdown: boolean; color: boolean } {
  const plain = flags["no-color"] || (flags.output ?? "-") !== "-";
  return printing({ format: flags.format, color: plain ? false : undefined });
}

/** A command on one document and its schema. */
function onDocument(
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

const written = ({ bytes, warnings }: { bytes: Buffer; warnings: string[] }): Result => ({
  output: bytes,
  warnings,
});

const show: Command = {
  files: ["PLAN"],
  flags: ["schema", "format", "max-length", "no-color"],
  usage: "[--schema F] [--format text|markdown] [--max-length N] [--no-color]",
  summary: "Print a plan without its secrets or their copies.",
  run: onDocument((native, bytes, schema, flags) => {
    const [{ markdown, color }, limit] = [style(flags), flags["max-length"]];
    check(limit === undefined || /^\d+$/.test(limit), "--max-length must be a whole number");
    return written(native.renderPlan(bytes, schema, markdown, color, Number(limit ?? Infinity)));
  }),
};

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

const diff: Command = {
  files: ["OLD", "NEW"],
  flags: ["rules", "format", "no-color"],
  usage: "[--rules F] [--format text|markdown] [--no-color]",
  summary: "Compare two JSON files under diff rules. Exits 1 if they differ.",
  async run([oldFile, newFile], flags) {
    const [{ core, native }, { markdown, color }] = [binding(), style(flags)];
    const [before, after] = [await read(oldFile), await read(newFile)];
    const rules = flags.rules === undefined ? undefined : await read(flags.rules);
    const { text, changed } = core(() => native.diffFiles(before, after, rules, markdown, color));
    return { output: text, found: changed };
  },
};

export const COMMANDS = new Map(Object.entries({ show, redact, mark, leaks, diff }));

export function help(): string {
  const commands = [...COMMANDS].map(
    ([name, { files, usage, summary }]) =>
      `  propmark ${name} ${files.join(" ")} ${usage}\n      ${summary}\n`,
  );
  return `Show, redact and mark Terraform and OpenTofu plans and state.

${commands.join("")}
  -o, --output F   Write the result to a file, atomically and with mode 0600.
  -h, --help       Print this text.
  -V, --version    Print the version.

A file named - is standard input. An error exits 2 and prints no result. To make the inputs:

  terraform show -json tfplan > plan.json
  terraform providers schema -json > schema.json
`;
}
