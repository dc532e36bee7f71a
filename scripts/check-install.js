// Installs the package outside the checkout as users will, and tries it. Arguments: more Node programs to try.
const assert = require("node:assert");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { noRust, peers, project, root, run, temporary } = require("./consumer-project");

const tool = (name) => path.join(root, "node_modules", ".bin", name);

run(root, {}, "npm", "pack", "--loglevel=error", "--pack-destination", temporary);
const tarball = path.join(temporary, fs.readdirSync(temporary)[0]);
run(root, {}, tool("publint"), "--strict", tarball);
run(root, {}, tool("attw"), tarball);

// Without the optional peers, and then without the binary.
const bare = project("bare", noRust, tarball);
run(bare, noRust, process.execPath, "-e", 'require("propmark"); require("propmark/plan")');
run(bare, noRust, "npx", "--no", "--", "propmark", "--version");
const binaries = path.join(bare, "node_modules", "propmark", "native");
for (const file of fs.readdirSync(binaries)) if (file.endsWith(".node")) fs.rmSync(path.join(binaries, file));
const { stderr } = spawnSync(process.execPath, ["-e", 'require("propmark")'], {
  cwd: bare,
  encoding: "utf8",
});
assert.match(stderr, /no native binary that loads on .*Reinstall it/);

const packed = project("tarball", noRust, tarball, ...peers, "old-typescript@npm:typescript@3.8.3");
for (const node of [process.execPath, ...process.argv.slice(2).map((file) => path.resolve(file))]) {
  run(packed, noRust, node, "jobs.js");
  run(packed, noRust, node, "modules.mjs");
  run(packed, noRust, node, require.resolve("jest/bin/jest"), "--rootDir", packed);
}
const checking = ["--noEmit", "--strict", "--skipLibCheck", "--target", "es2020", "types.ts"];
for (const [module, resolution] of [
  ["commonjs", "node10"],
  ["node16", "node16"],
  ["esnext", "bundler"],
]) {
  const flags = ["--module", module, "--moduleResolution", resolution, "--ignoreDeprecations", "6.0"];
  run(packed, {}, tool("tsc"), ...flags, ...checking);
}
// It cannot parse today's @types/node, so as in Pulumi's runner only our files and the user's are judged.
const ts = require(path.join(packed, "node_modules", "old-typescript"));
const options = { strict: true, target: ts.ScriptTarget.ES2020, module: ts.ModuleKind.CommonJS, types: [] };
const program = ts.createProgram([path.join(packed, "types.ts")], options);
const ours = program
  .getSourceFiles()
  .filter(({ fileName }) => /node_modules\/propmark\/|tarball\/types/.test(fileName));
const faults = ours.flatMap((file) => [
  ...program.getSyntacticDiagnostics(file),
  ...program.getSemanticDiagnostics(file),
]);
assert.deepStrictEqual(
  faults.map(({ file, messageText }) => [file.fileName, messageText]),
  [],
);
assert(ours.length >= 6);

// The committed head, built from source. The checkout's build folder saves compiling the dependencies again.
const url = `git+${pathToFileURL(root)}`;
const cloned = project("git", { CARGO_TARGET_DIR: path.join(root, "target") }, url, ...peers);
run(cloned, {}, process.execPath, "jobs.js");
