import { check } from "../errors";
import type { Command } from "./arguments";
import { read } from "./files";
import { binding, onDocument, style, written } from "./inputs";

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

export const commands = { show, diff };
