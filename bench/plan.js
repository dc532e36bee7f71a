// The command, as whole processes, beside bare Node; and a plan that grows.
const { execFileSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { secret } = require("propmark");
const { Plan } = require("propmark/plan");
const { workspace } = require("../__tests__/fixtures/terraform/workspace");
const { PATH, which } = require("../__tests__/support/tools");
const { cli, node, race, scratch, withLargePlan } = require("./command");
const { median, table } = require("./support");

const withJson = (code, file) =>
  node(
    "-e",
    `const fs = require("fs"), json = JSON.parse(fs.readFileSync(process.argv[1], "utf8")); ${code}`,
    file,
  );

/** A real plan repeated to this many bytes, each repeat with addresses, names and secrets of its own. */
function grown(json, bytes) {
  const plan = JSON.parse(json);
  const rotated = (text, by) =>
    text.slice(by % text.length) + text.slice(0, by % text.length) + "=".repeat(by / text.length);
  const repeat = (list) => {
    const text = JSON.stringify(list);
    const share = bytes / json.length;
    const copy = (_, n) =>
      JSON.parse(
        text
          .replaceAll(/"address":"/g, `$&module.m${n}.`)
          .replaceAll(/service-|team-/g, `$&${n}-`)
          .replaceAll(/(?<="(?:token|hex|base64|id)":")[^"]+/g, (value) => rotated(value, n)),
      );
    return Array.from({ length: Math.ceil(share) }, copy)
      .flat()
      .slice(0, Math.round(share * list.length));
  };
  plan.resource_changes = repeat(plan.resource_changes);
  for (const { root_module: root } of [plan.planned_values, plan.prior_state.values])
    root.resources = repeat(root.resources);
  return JSON.stringify(plan);
}

function redaction(json) {
  const rows = [20e6, 200e6].map((bytes) => {
    scratch.write("large.json", grown(json, bytes));
    const file = scratch.file("large.json");
    const contenders = [
      node(cli, "redact", file, "--schema", "schema.json"),
      withJson("fs.writeFileSync(1, JSON.stringify(json))", file),
    ];
    const [ours, bare] = race(contenders, bytes > 20e6 ? 3 : 7);
    return { MB: fs.statSync(file).size / 1e6, ours, bare };
  });
  table(
    "`propmark redact` beside `JSON.parse` and `JSON.stringify`",
    rows.map(({ MB, ours, bare }) => ({
      "Plan, MB": MB,
      "propmark, ms": ours.ms,
      "Node, ms": bare.ms,
      "Time, ratio": ours.ms / bare.ms,
      "propmark, peak MB": ours.mb,
      "Node, peak MB": bare.mb,
      "Memory, ratio": ours.mb / bare.mb,
    })),
  );
}

function adding() {
  const time = (count) => {
    const [plan, start] = [Plan.empty(), performance.now()];
    for (let n = 0; n < count; n++) {
      const after = { name: `service-${n}`, token: secret(createHash("sha1").update(`${n}`).digest("hex")) };
      plan.add({ address: `service.s${n}`, type: "service", after });
      if (plan.changes.at(-1).after.name !== after.name) throw new Error("a change was lost");
    }
    return performance.now() - start;
  };
  const [few, many] = [1000, 10_000].map((count) => median([count, count, count].map(time)));
  table("Reading `plan.changes` after each `plan.add`", [
    { "1,000 resources, ms": few, "10,000 resources, ms": many, Ratio: many / few },
  ]);
}

function largeSchema() {
  const plugins = PATH.split(path.delimiter)
    .map((dir) => path.join(dir, "..", "plugins"))
    .find((dir) => fs.existsSync(path.join(dir, "registry.terraform.io", "hashicorp", "aws")));
  if (!plugins) {
    return console.log(
      "\nSKIPPED the AWS schema: put the bin folder of conda-forge's terraform-provider-aws on the PATH.",
    );
  }
  // Asking for the schema configures nothing, so it needs no credentials and no network.
  const aws = workspace("terraform");
  aws.write("main.tf", 'terraform {\n required_providers {\n aws = { source = "hashicorp/aws" }\n }\n}\n');
  const terraform = (...args) => execFileSync(which("terraform"), args, { ...aws.options, stdio: "pipe" });
  terraform("init", `-plugin-dir=${plugins}`);
  scratch.write("aws.json", terraform("providers", "schema", "-json"));
  aws.remove();

  const plan = require.resolve("../__tests__/fixtures/terraform/plans/aws-list-block-secret/plan.json");
  const [whole, none, parsed, read] = race([
    node(cli, "show", plan, "--schema", "aws.json"),
    node(cli, "show", plan),
    withJson("", "aws.json"),
    node("-e", 'require("fs").readFileSync("aws.json", "utf8")'),
  ]);
  const [added, parsing] = [whole.ms - none.ms, parsed.ms - read.ms];
  table("The whole AWS provider schema", [
    {
      "Schema, MB": fs.statSync(scratch.file("aws.json")).size / 1e6,
      "Added to `show`, ms": added,
      "`JSON.parse` alone, ms": parsing,
    },
  ]);
}

withLargePlan((json) => {
  redaction(json);
  adding();
  largeSchema();
});
