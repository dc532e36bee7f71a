// The command, as whole processes, beside bare Node and the real `terraform show`.
const { execFileSync, spawnSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { workspace } = require("../__tests__/fixtures/terraform/workspace");
const { PATH, missing, which } = require("../__tests__/support/tools");
const { median, table, target } = require("./support");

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
  const growth = rows[1].ours.ms / rows[0].ours.ms;
  table(
    "`propmark redact` beside `JSON.parse` and `JSON.stringify`",
    rows.map(({ MB, ours, bare }, index) => ({
      "Plan, MB": MB,
      "propmark, ms": ours.ms,
      "Node, ms": bare.ms,
      Ratio: ours.ms / bare.ms,
      "propmark, peak MB": ours.mb,
      "Node, peak MB": bare.mb,
      Target: index
        ? target(`at most 12× the smaller plan's time (${growth.toFixed(1)}×)`, growth <= 12)
        : target("at most 1.5×, in no more memory", ours.ms <= 1.5 * bare.ms && ours.mb <= bare.mb),
    })),
  );
}

/** Twenty rules. Most match something, so that each update is decoded and compared under them. */
const CONFIG = {
  resources: {
    terraform_data: {
      output: { computed: true },
      "input.name": { compare: "case" },
      "input.image": { strip: "^registry\\.example/" },
      "input.token": { compare: "trim" },
      "input.ports": { unordered: true },
      "input.labels": { emptyIsAbsent: true },
      "input.labels.app": { aliases: { web: "www" } },
      "input.labels.tier": { compare: "whitespace" },
      "input.labels.zone": { compare: "dns" },
      "input.labels.aws:*": { ignore: true },
      "input.policy": { preset: "iamPolicy" },
      "input.policy.Action": { unordered: "set" },
      "**.timeout": { compare: "duration" },
      "**.cidr": { compare: "ip" },
    },
    "terraform_data.service[*]": {
      "input.ports[*]": { compare: "scalar" },
      "input.replicas": { default: 1 },
      "input.manifest": { decode: "yaml" },
    },
    "random_*": {
      "keepers.owner": { compare: "case" },
      "keepers.generation": { compare: "version" },
      id: { computed: true },
    },
  },
};

function showing() {
  scratch.write("config.json", JSON.stringify(CONFIG));
  const show = [cli, "show", "plan.json", "--schema", "schema.json"];
  const [plain, ruled, theirs] = race(
    [
      node(...show),
      node(...show, "--config", "config.json"),
      [which("terraform"), "show", "-no-color", "tfplan"],
    ],
    5,
  );
  const row = (Rules, ours) => {
    const ratio = theirs.ms / ours.ms;
    const times = { "propmark, ms": ours.ms, "terraform, ms": theirs.ms };
    return { Rules, ...times, Faster: ratio, Target: target("8×", ratio >= 8) };
  };
  const rules = Object.values(CONFIG.resources).flatMap(Object.keys).length;
  table(`Showing ${RESOURCES} resources`, [row("none", plain), row(`${rules}`, ruled)]);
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
      Target: target("less than `JSON.parse`", added < parsing),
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
  showing();
  largeSchema();
}

main().finally(scratch.remove);
