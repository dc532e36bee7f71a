// What a user does first: a remediation, a diff and the command. Run it where propmark is installed.
const assert = require("node:assert");
const { execFileSync } = require("node:child_process");
const path = require("node:path");

const ENTRIES = ["propmark", "propmark/policy", "propmark/provider", "propmark/plan", "propmark/register"];

async function jobs(load) {
  const [
    { diff, secret, unmark },
    { testPack, validateResourceOfType },
    { providerDiff },
    { redactDocument },
  ] = await Promise.all(ENTRIES.map(load));
  assert.strictEqual(typeof validateResourceOfType, "function");

  const remediateResource = ({ props }) => ({ ...props, url: `pg://${props.password}@db` });
  const pack = testPack({ enforcementLevel: "remediate", policies: [{ name: "url", remediateResource }] });
  const { props } = await pack.remediate({ type: "a:b:C", props: { password: secret("hunter2") } });
  assert.strictEqual(unmark(props).secrets.join(), "password,url");

  const [olds, news, rules] = [{ acl: [1, 2], n: 1 }, { acl: [2, 1], n: 2 }, { acl: { unordered: true } }];
  assert.strictEqual(
    diff(olds, news, rules)
      .changes.map((change) => change.path)
      .join(),
    "n",
  );
  assert.strictEqual(providerDiff(olds, news, rules).changes, true);

  const outputs = { key: { value: "hunter2", type: "string", sensitive: true } };
  const state = JSON.stringify({
    version: 4,
    terraform_version: "1.9.0",
    serial: 1,
    lineage: "l",
    outputs,
    resources: [],
  });
  const manifest = require.resolve("propmark/package.json");
  const command = path.join(path.dirname(manifest), require(manifest).bin.propmark);
  const printed = execFileSync(process.execPath, [command, "redact", "-"], { input: state, stdio: "pipe" });
  for (const redacted of [String(printed), redactDocument(state)]) {
    assert(redacted.includes('"key"') && !redacted.includes("hunter2"));
  }
}

module.exports = { jobs };
if (require.main === module) jobs((entry) => require(entry));
