const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { status } = require("@grpc/grpc-js");
const { remediated, resource, startPack } = require("./support/analyzer");
const { root } = require("./support/tools");
const { S, SIG } = require("./support/wire");

const script = require.resolve("./programs/url-pack");
const PW = "server-plaintext-5d21";
const expected = (props) => ({ ...props, owner: "data", url: S(`pg://app:${props.password.value}@db`) });

describe("a served pack", () => {
  let pack;
  beforeAll(async () => (pack = await startPack([script])));
  afterAll(() => pack.stop());

  const good = { password: S(PW) };
  const whole = Buffer.from(resource(good).serializeBinary());
  test.each([
    ["bytes that are cut off", whole.subarray(0, 60), status.INVALID_ARGUMENT],
    ["noise", Buffer.alloc(50, 0xff), status.INVALID_ARGUMENT],
    ["an unknown signature", resource({ a: { [SIG]: "other", value: PW } }), status.UNKNOWN],
    ["properties that are an envelope", resource(S({ a: PW })), status.UNKNOWN],
    ["a policy's very long error", resource({ ...good, fail: 1e6 }), status.UNKNOWN],
  ])("refuses %s, and goes on", async (_, request, code) => {
    const error = await pack.call("Remediate", request).catch((thrown) => thrown);
    expect(error.code).toBe(code);
    expect(error.details + pack.stderr()).not.toContain(PW);
    expect(remediated(await pack.call("Remediate", whole))).toEqual(expected(good));
  });

  test("keeps concurrent requests apart", async () => {
    // Each has in the clear what its neighbour holds secret.
    const all = Array.from({ length: 64 }, (_, n) => {
      return { password: S(`password-${n}!`), note: `password-${n + 1}!`, wait: 1 + ((n * 7) % 20) };
    });
    const responses = await Promise.all(all.map((props) => pack.call("Remediate", resource(props))));
    expect(responses.map(remediated)).toEqual(all.map(expected));
  });
});

const run = (code, cwd = root) =>
  spawnSync(process.execPath, ["-e", code], { cwd, encoding: "utf8", timeout: 60_000 });

test.each([
  ['new PolicyPack("a b", { policies: [] })', /Invalid policy pack name/],
  ['new PolicyPack("a", { policies: [{ name: "all" }] })', /Invalid policy name "all"/],
  ['new PolicyPack("a", { policies: [], secrets: "yes" })', /"copies" or "strict"/],
  ['for (const name of "ab") new PolicyPack(name, { policies: [] })', /Already serving policy pack 'a'/],
])("%s ends the process", (code, message) => {
  const { status, stderr } = run(`const { PolicyPack } = require("propmark/policy"); ${code}`);
  expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
});

describe("propmark/register, with a second copy of the SDK", () => {
  let dir, copy;
  beforeEach(() => {
    fs.mkdirSync(path.join(root, ".tools"), { recursive: true });
    dir = fs.mkdtempSync(path.join(root, ".tools", "copy-"));
    copy = path.join(dir, "node_modules", "@pulumi", "policy");
    fs.cpSync(path.dirname(require.resolve("@pulumi/policy")), copy, { recursive: true });
  });
  afterEach(() => fs.rmSync(dir, { recursive: true }));

  test.each(["before", "after"])("takes over one that is loaded %s it", async (when) => {
    const preload = [copy, "./dist/register.js"]
      .slice(when === "before" ? 0 : 1)
      .flatMap((file) => ["-r", file]);
    const pack = await startPack([...preload, script], { env: { POLICY_SDK: copy } });
    const response = await pack.call("Remediate", resource({ password: S(PW) })).finally(pack.stop);
    expect(remediated(response)).toEqual(expected({ password: S(PW) }));
  });

  test("fails loudly on one that it cannot take over", () => {
    fs.appendFileSync(path.join(copy, "server.js"), "\nObject.freeze(exports);");
    const { status, stderr } = run(`require("propmark/register"); require(${JSON.stringify(copy)})`);
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/cannot take over @pulumi\/policy: version 1/),
    ]);
  });
});
