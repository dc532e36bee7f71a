// Makes projects outside the checkout that install the package as users will.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { devDependencies } = require("../package.json");

const root = path.join(__dirname, "..");
const temporary = fs.mkdtempSync(path.join(os.tmpdir(), "propmark-install-"));
process.on("exit", () => fs.rmSync(temporary, { recursive: true }));

function run(cwd, env, program, ...args) {
  console.log(`${path.basename(cwd)}$ ${[program, ...args].join(" ")}`);
  execFileSync(program, args, { cwd, env: { ...process.env, ...env }, stdio: "inherit" });
}

function project(name, env, ...packages) {
  const dir = path.join(temporary, name);
  fs.cpSync(path.join(__dirname, "consumer"), dir, { recursive: true });
  fs.writeFileSync(path.join(dir, "package.json"), JSON.stringify({ name, version: "1.0.0" }));
  run(dir, env, "npm", "install", "--no-audit", "--no-fund", "--loglevel=error", ...packages);
  return dir;
}

const peers = ["@pulumi/policy", "@pulumi/pulumi"].map((name) => `${name}@${devDependencies[name]}`);
const rustless = process.env.PATH.split(path.delimiter).filter(
  (dir) => !fs.existsSync(path.join(dir, "cargo")),
);
const noRust = { PATH: rustless.join(path.delimiter) };

module.exports = { noRust, peers, project, root, run, temporary };
