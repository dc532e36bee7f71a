// Runs the real Pulumi CLI offline, on a file backend in a temporary folder.
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { PATH, root } = require("./tools");

const quoted = (word) => `'${word.replaceAll("'", `'"'"'`)}'`;

class Engine {
  /**
   * `providers` maps a package name to the script that serves it, and `pack` is the script of a policy pack.
   * `env` reaches the CLI, the plugins and the program. Call `remove` when done.
   */
  constructor({ providers = {}, pack, env = {} }) {
    this.dir = fs.mkdtempSync(path.join(os.tmpdir(), "propmark-engine-"));
    for (const folder of ["bin", "pack", "project", "state"]) fs.mkdirSync(this.path(folder));
    this.env = {
      ...process.env,
      PATH: this.path("bin") + path.delimiter + PATH,
      PULUMI_HOME: this.path("home"),
      PULUMI_BACKEND_URL: `file://${this.path("state")}`,
      PULUMI_CONFIG_PASSPHRASE: "test",
      PULUMI_SKIP_UPDATE_CHECK: "true",
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      ...env,
    };
    for (const [name, script] of Object.entries(providers)) this.plugin(`pulumi-resource-${name}`, script);
    if (pack) {
      this.plugin("pulumi-analyzer-policy", require.resolve("@pulumi/pulumi/cmd/run-policy-pack"));
      fs.writeFileSync(this.path("pack", "PulumiPolicy.yaml"), "runtime: nodejs\n");
      fs.writeFileSync(this.path("pack", "package.json"), JSON.stringify({ name: "pack", version: "1.0.0" }));
      fs.writeFileSync(this.path("pack", "index.js"), `require(${JSON.stringify(pack)});`);
      this.policyPacks = [this.path("pack")];
    }
  }

  path(...parts) {
    return path.join(this.dir, ...parts);
  }

  plugin(name, script) {
    const command = [process.execPath, "-r", require.resolve("./orphan"), script].map(quoted).join(" ");
    fs.writeFileSync(this.path("bin", name), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  }

  /**
   * Runs "preview" or "up" on the function that the script `program` exports, which gets `input`.
   * Gives { output, error, changes, events }. It runs in a process of its own, outside Jest's sandbox.
   */
  run(command, program, input = {}, options = {}) {
    const job = { command, program, input, options: { policyPacks: this.policyPacks, ...options } };
    const result = this.path("result.json");
    const args = [require.resolve("./deploy"), this.path("project"), result, JSON.stringify(job)];
    const child = spawnSync(process.execPath, args, { cwd: root, env: this.env, timeout: 110_000 });
    if (child.status !== 0) throw new Error(`the deployment did not finish:\n${child.stdout}${child.stderr}`);
    return JSON.parse(fs.readFileSync(result, "utf8"));
  }

  /** The text of the stored state. Its secrets are encrypted unless `--show-secrets` is passed. */
  export(...flags) {
    const options = { cwd: this.path("project"), env: this.env, encoding: "utf8" };
    return execFileSync("pulumi", ["stack", "export", "--stack", "dev", ...flags], options);
  }

  remove() {
    fs.rmSync(this.dir, { recursive: true, force: true });
  }
}

module.exports = { Engine };
