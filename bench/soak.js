// One pack serves 100,000 requests, 64 at a time and some malformed. Each answer is checked. Linux only.
const assert = require("node:assert");
const fs = require("node:fs");
const { pb, remediated, resource, startPack } = require("../__tests__/support/analyzer");
const { S } = require("../__tests__/support/wire");
const { table } = require("./support");

const [TOTAL, AT_ONCE, SAMPLES] = [100_000, 64, 10];

async function ask(pack, n) {
  const password = `t0ken-${n}!`;
  const props = { password: S(password), neighbour: `t0ken-${n + 1}!`, wait: n % 3 };
  const bytes = Buffer.from(resource(props).serializeBinary());
  if (n % 20 === 0)
    return assert.rejects(pack.call("Remediate", bytes.subarray(0, 90 + (n % 70))), { code: 3 });
  if (n % 20 === 1) {
    const failing = pack.call("Remediate", resource({ ...props, fail: 1 }));
    return assert.rejects(failing, { details: /cannot use \[secret\] !/ });
  }
  if (n % 2 === 0) {
    const [diagnostic] = pb.AnalyzeResponse.deserializeBinary(
      await pack.call("Analyze", bytes),
    ).getDiagnosticsList();
    return assert.strictEqual(diagnostic.getMessage(), "Says too much.\nthe password is [secret]");
  }
  const expected = { ...props, owner: "data", url: S(`pg://app:${password}@db`) };
  assert.deepStrictEqual(remediated(await pack.call("Remediate", bytes)), expected);
}

async function main() {
  const pack = await startPack([require.resolve("../__tests__/programs/url-pack")]);
  const resident = () => /VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pack.pid}/status`, "utf8"))[1] / 1024;
  const megabytes = { Requests: "Resident MB" };
  let next = 0;
  const client = async () => {
    for (let n; (n = ++next) <= TOTAL;) {
      await ask(pack, n);
      if (n % (TOTAL / SAMPLES) === 0) megabytes[`${n / 1000}k`] = resident();
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, client)).finally(pack.stop);
  table("Soak: every answer was right", [megabytes]);
}

main();
