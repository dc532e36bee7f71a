// Jest's global set-up: installs the real tools if any is missing, or says which tests will not run.
const { spawnSync } = require("node:child_process");
const { missing, prefix } = require("./tools");

const TOOLS = ["pulumi", "terraform", "tofu", "random"];
const PACKAGES = ["pulumi-core", "terraform", "opentofu", "terraform-provider-random"];

module.exports = () => {
  if (missing(TOOLS).length > 0) {
    const args = ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", ...PACKAGES];
    spawnSync("micromamba", args, { stdio: "inherit" });
  }
  if (missing(TOOLS).length === 0) return;
  const message = `Missing: ${missing(TOOLS).join(", ")}. Put micromamba on the PATH, and they are installed.`;
  if (process.env.CI) throw new Error(message);
  const rule = "!".repeat(80);
  const warn = () =>
    console.error(`\n${rule}\nTESTS AGAINST THE REAL TOOLS ARE SKIPPED.\n${message}\n${rule}\n`);
  warn();
  process.on("exit", warn);
};
