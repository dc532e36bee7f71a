// Publishes to a registry of its own on loopback, installs from there with no Rust, and runs the main jobs.
const assert = require("node:assert");
const { execFileSync, fork, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const net = require("node:net");
const path = require("node:path");
const { parseTriple } = require("@napi-rs/cli");
const { napi, version } = require("../package.json");
const { noRust, peers, project, root, run, temporary } = require("./consumer-project");

/** The last line of Verdaccio that runs on Node 20. */
const VERDACCIO = "verdaccio@6.1.6";

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a registry that keeps our packages to itself, and fetches the others from the usual one. */
async function startRegistry() {
  const tools = path.join(root, ".tools", "verdaccio");
  run(
    root,
    {},
    "npm",
    "install",
    "--prefix",
    tools,
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
    VERDACCIO,
  );
  const ours = { access: "$all", publish: "$all" };
  const config = {
    storage: path.join(temporary, "storage"),
    max_body_size: "100mb",
    uplinks: {
      usual: { url: execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" }).trim() },
    },
    packages: { propmark: ours, "@propmark/*": ours, "**": { access: "$all", proxy: "usual" } },
    log: { type: "stdout", level: "error" },
  };
  const [file, host] = [path.join(temporary, "verdaccio.json"), `127.0.0.1:${await freePort()}`];
  fs.writeFileSync(file, JSON.stringify(config));
  const server = fork(path.join(tools, "node_modules", ".bin", "verdaccio"), ["-c", file, "-l", host]);
  process.on("exit", () => server.kill());
  await once(server, "message", { signal: AbortSignal.timeout(60_000) });
  return host;
}

/** This machine's binary, and a file that cannot load for each other platform. */
function gatherBinaries() {
  const dir = path.join(temporary, "binaries");
  fs.mkdirSync(dir);
  for (const target of napi.targets) {
    const name = `${napi.binaryName}.${parseTriple(target).platformArchABI}.node`;
    const built = path.join(root, "native", name);
    fs.writeFileSync(path.join(dir, name), fs.existsSync(built) ? fs.readFileSync(built) : target);
  }
  return dir;
}

async function main() {
  const host = await startRegistry();
  const npmrc = path.join(temporary, "npmrc");
  fs.writeFileSync(npmrc, `//${host}/:_authToken=anyone\n`);
  const settings = { registry: `http://${host}/`, userconfig: npmrc, cache: path.join(temporary, "cache") };
  // npm reads these in either case, so none that is inherited may stay.
  for (const name of Object.keys(process.env)) if (/^npm_config_/i.test(name)) delete process.env[name];
  for (const [name, value] of Object.entries(settings)) process.env[`npm_config_${name}`] = value;
  assert.equal(
    execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" }).trim(),
    settings.registry,
  );

  const publish = (dir) =>
    spawnSync(process.execPath, [require.resolve("./publish"), dir, "https://example.com/p.git"], {
      encoding: "utf8",
    });
  assert.match(publish(path.join(root, "docs")).stderr, /nothing is published/);
  const binaries = gatherBinaries();
  for (const outcome of [/^\+ /gm, /is published already/g]) {
    const { status, stdout, stderr } = publish(binaries);
    assert.equal(status, 0, stderr);
    assert.equal(stdout.match(outcome).length, napi.targets.length + 1);
  }

  const dir = project("registry", noRust, "propmark", ...peers);
  const installed = path.join(dir, "node_modules");
  assert.deepEqual(fs.readdirSync(path.join(installed, "propmark", "native")), ["binding.js"]);
  assert.equal(fs.readdirSync(path.join(installed, "@propmark")).length, 1);
  assert.equal(require(path.join(installed, "propmark", "package.json")).version, version);
  run(dir, noRust, process.execPath, "jobs.js");
  run(dir, noRust, "npx", "--no", "--", "propmark", "--version");
}

main().then(() => process.exit());
