// What the benchmarks of the command share: a large real plan, and a clock for whole processes.
const { spawnSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const { workspace } = require("../__tests__/fixtures/terraform/workspace");
const { missing } = require("../__tests__/support/tools");
const { median } = require("./support");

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

/** Runs `measure` on the plan's JSON, with `tfplan`, `plan.json` and `schema.json` in the scratch folder. */
async function withLargePlan(measure) {
  try {
    if (missing(["terraform", "random"]).length > 0) {
      return console.log(
        "\nSKIPPED: this needs terraform and its random provider. `npm test` installs them.",
      );
    }
    await scratch.configure(configuration(1, 1));
    await scratch.apply();
    scratch.write("terraform.tfstate", multiplied(scratch.read("terraform.tfstate"), RESOURCES / 2));
    await scratch.configure(configuration(2, RESOURCES / 2));
    const { json, schema } = await scratch.plan("-refresh=false");
    scratch.write("plan.json", json);
    scratch.write("schema.json", schema);
    measure(json);
  } finally {
    scratch.remove();
  }
}

module.exports = { RESOURCES, cli, node, race, scratch, withLargePlan };
