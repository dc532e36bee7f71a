// Fails if a layer of the core imports from a later one. docs/architecture.md says what each holds.
const fs = require("node:fs");
const path = require("node:path");

const LAYERS = [
  ["value", "path", "error", "limits", "threads"],
  ["codec"],
  ["secrets"],
  ["rules"],
  ["schema", "diff"],
  ["model"],
  ["formats"],
  ["report"],
  ["remediate", "provider"],
  ["commands"],
  ["node"],
];
const rank = (name) => LAYERS.findIndex((names) => names.includes(name));

const source = path.join(__dirname, "..", "src");
const faults = [];
for (const file of fs.readdirSync(source, { recursive: true })) {
  if (!file.endsWith(".rs") || ["lib.rs", "testing.rs"].includes(file)) continue;
  const steps = file.slice(0, -".rs".length).split(path.sep);
  const [layer] = steps;
  if (rank(layer) < 0) faults.push(`src/${file} is in no layer`);
  // Tests may build their inputs with any layer.
  if (steps.includes("tests")) continue;
  const [code] = fs.readFileSync(path.join(source, file), "utf8").split(/^#\[cfg\(test\)\]\nmod \w+ \{/m);
  const levels = steps.filter((step) => step !== "mod").length;
  const root = new RegExp(`(?:crate::|(?:super::){${levels}})(\\w+|\\{[^;]*)`, "g");
  for (const [, used] of code.replace(/\/\/.*/g, "").matchAll(root)) {
    for (const name of used.match(/^\w+|(?<=[{,]\s*)\w+/g)) {
      if (rank(name) > rank(layer)) faults.push(`src/${file} imports from the later layer ${name}`);
    }
  }
}
for (const fault of new Set(faults)) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
