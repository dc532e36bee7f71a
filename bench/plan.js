// The command, as whole processes, beside bare Node; and a plan that grows.
const { execFileSync, spawnSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { secret } = require("propmark");
const { Plan } = require("propmark/plan");
const { workspace } = require("../__tests__/fixtures/terraform/workspace");
const { PATH, missing, which } = require("../__tests__/support/tools");
const { median, table } = require("./support");

// With this set, each Node process spends longer on certificates than on starting.
delete process.env.NODE_EXTRA_CA_CERTS;

const cli = require.resolve("../dist/cli.js");
const scratch = workspace("terraform");
const RESOURCES = 2000;

scratch.write(
  "peak.js",
  'process.on("exit", () => require("fs").writeSync(3, String(process.resourceUsage().maxRSS)));',
);
const node = (...args) => [process.execPath, "-r", scratch.file("peak.js"), ...args];
const withJson = (code, file) =>
  node(
    "-e",
    `const fs = require("fs"), json = JSON.parse(fs.readFileSync(process.argv[1], "utf8")); ${code}`,
    file,
  );

/** Median milliseconds and peak megabytes of each command. They take turns, so that noise falls on all. */
function race(commands, rounds = 7) {
  const samples = commands.map(() => []);
  for (let round = 0; round < rounds; round++) {
    commands.forEach(([program, ...args], index) => {
      const output = fs.openSync(scratch.file("output"), "w");
      const start = performance.now();
      const run = spawnSync(program, args, { ...scratch.options, stdio: ["ignore", output, "pipe", "pipe"] });
      samples[index].push({ ms: performance.now() - start, mb: Number(run.output[3]) / 1024 });
      fs.closeSync(output);
      if (run.status !== 0) throw new Error(`${program} failed: ${run.stderr}`);
    });
  }
  return samples.map((all) => ({ ms: median(all.map((s) => s.ms)), mb: median(all.map((s) => s.mb)) }));
}

/** Half keys, and half services with a token. The next generation replaces the one and updates the other. */
const configuration = (generation, count) => `
resource "random_bytes" "key" {
  count   = ${count}
  length  = 24
  keepers = { generation = "${generation}", owner = "team-\${count.index}" }
}
resource "terraform_data" "service" {
  count = ${count}
  input = {
    name     = "service-\${count.index}"
    image    = "registry.example/team/service-\${count.index}:1.${generation}.0"
    token    = sensitive(sha1("token-${generation}-\${count.index}"))
    ports    = [80, 443, ${8000 + generation}]
    labels   = { app = "web", tier = "front", zone = "north-\${count.index % 3}" }
    policy   = jsonencode({ Effect = "Allow", Action = ["s3:GetObject"], Resource = "arn:aws:s3:::b\${count.index}/${generation}/*" })
  }
}`;

/** State with this many of each instance, since applying so many takes minutes. */
function multiplied(text, count) {
  const state = JSON.parse(text);
  for (const resource of state.resources) {
    const instance = JSON.stringify(resource.instances[0]);
    resource.instances = Array.from({ length: count }, (_, index_key) => {
      const bytes = createHash("sha256").update(`${index_key}`).digest().subarray(0, 24);
      const own = instance
        .replaceAll(/(?<=service-|team-|:::b)0/g, index_key)
        .replaceAll(/(?<="base64":")[^"]+/g, bytes.toString("base64"))
        .replaceAll(/(?<="hex":")[^"]+/g, bytes.toString("hex"))
        .replaceAll(/(?<="token":")[\da-f]{40}/g, createHash("sha1").update(bytes).digest("hex"));
      return { ...JSON.parse(own), index_key };
    });
  }
  return JSON.stringify(state);
}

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

async function main() {
  if (missing(["terraform", "random"]).length > 0) {
    return console.log(
      "\nSKIPPED the plan benchmarks: they need terraform and its random provider. `npm test` installs them.",
    );
  }
  await scratch.configure(configuration(1, 1));
  await scratch.apply();
  scratch.write("terraform.tfstate", multiplied(scratch.read("terraform.tfstate"), RESOURCES / 2));
  await scratch.configure(configuration(2, RESOURCES / 2));
  const { json, schema } = await scratch.plan("-refresh=false");
  scratch.write("plan.json", json);
  scratch.write("schema.json", schema);
  redaction(json);
  adding();
  largeSchema();
}

main().finally(scratch.remove);
