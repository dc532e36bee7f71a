// propmark/policy beside @pulumi/policy.
const assert = require("node:assert");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { promisify } = require("node:util");
const { makeRemediateRpcFun } = require("@pulumi/policy/server");
const { pb, remediated, resource, startPack } = require("../__tests__/support/analyzer");
const { Pack } = require("../dist/policy/pack");
const { handlers } = require("../dist/policy/server");
const { policiesOf } = require("./policy-pack");
const { SIZES, median, properties, race, table, target } = require("./support");

const bytesOf = (message) => Buffer.from(message.serializeBinary());
const request = (size) => bytesOf(resource(properties(SIZES[size])));

function stackRequest() {
  const one = (_, n) => resource(properties(1000, n), { name: `r${n}`, as: pb.AnalyzerResource });
  return bytesOf(new pb.AnalyzeStackRequest().setResourcesList(Array.from({ length: 1000 }, one)));
}

function peakMegabytes({ pid }) {
  const status = `/proc/${pid}/status`;
  return fs.existsSync(status) ? /VmHWM:\s*(\d+)/.exec(fs.readFileSync(status, "utf8"))[1] / 1024 : NaN;
}

function row(name, { sdk, ours }, least) {
  const ratio = sdk / ours;
  return {
    Work: name,
    "SDK ms": sdk,
    "propmark ms": ours,
    "× faster": ratio,
    Target: least ? target(`${least}×`, ratio >= least) : "",
  };
}

async function overGrpc(name, scenario, method, bytes, least) {
  const script = require.resolve("./policy-pack");
  const packs = await Promise.all(
    ["@pulumi/policy", "propmark/policy"].map((sdk) => startPack([script, sdk, scenario])),
  );
  const [sdk, ours] = packs.map((pack) => () => pack.call(method, bytes));
  if (scenario === "tag") assert.deepStrictEqual(remediated(await ours()), remediated(await sdk()));
  // Both get the same number of calls before memory is read, because the faster one would make more.
  const calls = Math.ceil(1e6 / bytes.length / policiesOf(scenario).length) + 1;
  for (const call of [sdk, ours]) for (let n = 0; n < calls; n++) await call();
  const [sdkPeak, ourPeak] = packs.map(peakMegabytes);
  const times = await race({ sdk, ours }, { rounds: bytes.length > 1e5 ? 3 : 7 });
  packs.forEach((pack) => pack.stop());
  return { ...row(name, times, least), "Peak memory ÷ SDK's": ourPeak / sdkPeak };
}

async function inProcess(scenario, size) {
  const [policies, bytes] = [policiesOf(scenario), request(size)];
  const stock = promisify(makeRemediateRpcFun("bench", "1", "remediate", policies));
  const pack = new Pack(
    { name: "bench", version: "1", args: { enforcementLevel: "remediate", policies } },
    {},
  );
  const { Remediate } = handlers(pack, {});
  const sdk = async () =>
    (await stock({ request: pb.AnalyzeRequest.deserializeBinary(bytes) })).serializeBinary();
  const times = await race({ sdk, ours: () => Remediate(bytes) }, { rounds: bytes.length > 1e5 ? 3 : 7 });
  return row(`Remediate, ${scenario}, ${size}`, times, scenario === "tag" && 50);
}

function startUp() {
  const code = `require("@pulumi/policy"); const start = performance.now();
    require("propmark/policy"); console.log(performance.now() - start)`;
  const added = median(Array.from({ length: 9 }, () => Number(execFileSync(process.execPath, ["-e", code]))));
  return [{ "Added to the SDK's, ms": added, Target: target("30 ms", added <= 30) }];
}

async function main() {
  const [served, direct] = [[], []];
  for (const [scenario, targets] of Object.entries({ tag: [1.5, 6, 20], spread: [], copy: [] })) {
    for (const [index, size] of Object.keys(SIZES).entries()) {
      served.push(
        await overGrpc(
          `Remediate, ${scenario}, ${size}`,
          scenario,
          "Remediate",
          request(size),
          targets[index],
        ),
      );
      direct.push(await inProcess(scenario, size));
    }
  }
  served.push(await overGrpc("Analyze, 20 policies, 20 KB", "analyze", "Analyze", request("20 KB"), 8));
  served.push(
    await overGrpc("AnalyzeStack, 10 policies, 1,000 × 1 KB", "stack", "AnalyzeStack", stackRequest(), 20),
  );
  table("Policies over gRPC", served);
  table("Policies, bytes to bytes", direct);
  table("Start-up", startUp());
}

main();
