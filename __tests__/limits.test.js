// Each case runs in a process of its own, which is killed past 3 GiB of memory or 30 seconds of CPU.
const { spawnSync } = require("node:child_process");
const { resource, startPack } = require("./support/analyzer");

function capped(name) {
  const shell = 'ulimit -d 3145728; ulimit -t 30; exec "$@"';
  const args = ["-c", shell, "sh", process.execPath, require.resolve("./programs/oversize"), name];
  const { stdout, stderr, signal } = spawnSync("sh", args, { encoding: "utf8" });
  return signal ?? (stdout + stderr).trim();
}

test.each([
  "a deep value",
  "secrets in secrets",
  "a value that doubles at each level",
  "one long string many times",
  "a sparse list",
  "a deep edit",
  "an edit that lengthens a list",
  "deep JSON text",
  "too many values",
  "too many bytes",
  "too large a schema",
  "too many rules",
  "too long a pattern",
])("refuses %s", (name) => expect(capped(name)).toBe("LIMIT_EXCEEDED"));

test.each(["500 levels", "many wildcards", "secrets that share a prefix"])("takes %s", (name) => {
  expect(capped(name)).toBe("accepted");
});

test("a pack refuses a request that is too deep or too wide, and goes on", async () => {
  const field = (number, bytes) => {
    const head = [(number << 3) | 2];
    for (let rest = bytes.length; rest > 0 || head.length < 2; rest >>>= 7)
      head.push((rest & 127) | (rest > 127 ? 128 : 0));
    return Buffer.concat([Buffer.from(head), bytes]);
  };
  const lists = Array.from({ length: 2000 }).reduce((inner) => field(6, field(1, inner)), Buffer.alloc(0));
  const requests = [
    ["Analyze", field(2, field(1, field(2, lists)))],
    ["Analyze", Buffer.alloc(20 << 20, field(8, Buffer.alloc(0)))],
    ["AnalyzeStack", Buffer.alloc(20 << 20, field(1, Buffer.alloc(0)))],
  ];
  const pack = await startPack([require.resolve("./programs/url-pack")]);
  try {
    for (const [method, bytes] of requests)
      await expect(pack.call(method, bytes)).rejects.toThrow(/past a limit/);
    expect(String(await pack.call("Analyze", resource({ password: "p" })))).toContain("the password is p");
  } finally {
    pack.stop();
  }
});
