// Usage: node scripts/publish.js BINARIES [REPOSITORY_URL]
// Publishes a package for each platform's binary, found anywhere below BINARIES, and then the main package,
// to the registry that npm is set up for. It needs `npm run build` first, and leaves the checkout as it is.
// What the registry has already is skipped, so a release that failed halfway can be run again.
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const root = path.join(__dirname, "..");
const [binaries, repository] = process.argv.slice(2);
const stage = fs.mkdtempSync(path.join(os.tmpdir(), "propmark-publish-"));
process.on("exit", () => fs.rmSync(stage, { recursive: true }));

const manifestOf = (dir) => JSON.parse(fs.readFileSync(path.join(dir, "package.json"), "utf8"));

function editManifest(dir, edit) {
  // Provenance needs each package to name its repository.
  const named = repository && { repository: { type: "git", url: `git+${repository}` } };
  const manifest = { ...edit(manifestOf(dir)), ...named };
  fs.writeFileSync(path.join(dir, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** Copies what a tarball would hold, but for the binary of this machine. */
function stageMain() {
  const manifest = manifestOf(root);
  const tops = manifest.files.map((pattern) => pattern.split("/")[0]);
  const isWanted = (name) =>
    [...tops, "README.md", "LICENSE", "package.json"].includes(name) || name.endsWith(".d.ts");
  for (const name of fs.readdirSync(root).filter(isWanted)) {
    const filter = (file) => !file.endsWith(".node");
    fs.cpSync(path.join(root, name), path.join(stage, name), { recursive: true, filter });
  }
}

/** Makes each platform's package, and gives their folders. Fails if a binary is missing. */
function stagePlatforms() {
  execFileSync(path.join(root, "node_modules", ".bin", "napi"), ["create-npm-dirs"], { cwd: stage });
  const found = fs.readdirSync(binaries, { recursive: true });
  return fs.readdirSync(path.join(stage, "npm")).map((platform) => {
    const dir = path.join(stage, "npm", platform);
    const { main } = manifestOf(dir);
    const binary = found.find((file) => path.basename(file) === main);
    if (!binary) throw new Error(`${binaries} holds no ${main}, so nothing is published`);
    fs.copyFileSync(path.join(binaries, binary), path.join(dir, main));
    fs.copyFileSync(path.join(root, "LICENSE"), path.join(dir, "LICENSE"));
    editManifest(dir, (manifest) => manifest);
    return dir;
  });
}

function publish(dir) {
  const { name, version } = manifestOf(dir);
  const { stdout } = spawnSync("npm", ["view", `${name}@${version}`, "version"], {
    cwd: dir,
    encoding: "utf8",
  });
  if (stdout.trim() === version) return console.log(`${name}@${version} is published already`);
  // A scoped package is private unless this says otherwise, and provenance needs a public one.
  execFileSync("npm", ["publish", "--access", "public", "--loglevel=warn"], { cwd: dir, stdio: "inherit" });
}

if (!binaries) throw new Error("usage: node scripts/publish.js BINARIES [REPOSITORY_URL]");
stageMain();
const platforms = stagePlatforms();
// The scripts build from source, which the package does not hold.
editManifest(stage, ({ scripts: _scripts, devDependencies: _tools, ...manifest }) => ({
  ...manifest,
  optionalDependencies: Object.fromEntries(platforms.map((dir) => [manifestOf(dir).name, manifest.version])),
}));
// The main package goes last, so that nobody can install it before its binaries.
for (const dir of [...platforms, stage]) publish(dir);
