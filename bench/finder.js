const { execFileSync } = require("node:child_process");

execFileSync("cargo", ["bench", "--quiet", "--bench", "finder"], { stdio: "inherit" });
