// Runs a pack that others wrote, with and without propmark/register, on the same resources. The verdicts must
// agree. It installs several hundred megabytes under .tools/, so it is not part of the tests.
const assert = require("node:assert");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const fc = require("fast-check");
const { Struct, pb, resource, startPack } = require("../__tests__/support/analyzer");
const { S, UNKNOWN } = require("../__tests__/support/wire");
const { devDependencies } = require("../package.json");

const dir = path.join(__dirname, "..", ".tools", "awsguard");
const PACKAGES = [
  "@pulumi/awsguard@0.3.1",
  ...["policy", "pulumi"].map((n) => `@pulumi/${n}@${devDependencies[`@pulumi/${n}`]}`),
];
// These ask AWS itself about a resource.
const ONLINE = ["acm-certificate-expiration", "access-keys-rotated", "mfa-enabled-for-iam-console-access"];

const flag = fc.boolean();
const text = (...choices) => fc.constantFrom(...choices);
const some = (fields) => {
  const marked = (value) => fc.oneof({ weight: 6, arbitrary: value }, value.map(S), fc.constant(UNKNOWN));
  return fc.record(Object.fromEntries(Object.entries(fields).map(([k, v]) => [k, marked(v)])), {
    requiredKeys: [],
  });
};
const list = (item) => fc.array(item, { maxLength: 2 });
const disk = some({ encrypted: flag, deleteOnTermination: flag, kmsKeyId: text("key") });
const logs = some({ accessLogs: some({ enabled: flag, bucket: text("logs") }) });

const RESOURCES = {
  "aws:ec2/instance:Instance": some({
    monitoring: flag,
    associatePublicIpAddress: flag,
    rootBlockDevice: disk,
    ebsBlockDevices: list(disk),
  }),
  "aws:elb/loadBalancer:LoadBalancer": logs,
  "aws:lb/loadBalancer:LoadBalancer": logs,
  "aws:s3/bucket:Bucket": some({
    loggings: list(some({ targetBucket: text("a", "b") })),
    id: text("a", "b"),
  }),
  "aws:efs/fileSystem:FileSystem": disk,
  "aws:kms/key:Key": some({ enableKeyRotation: flag }),
  "aws:dynamodb/table:Table": some({ serverSideEncryption: some({ enabled: flag }) }),
  "aws:rds/instance:Instance": some({
    multiAz: flag,
    publiclyAccessible: flag,
    storageEncrypted: flag,
    backupRetentionPeriod: fc.nat(2),
  }),
  "aws:redshift/cluster:Cluster": some({
    encrypted: flag,
    publiclyAccessible: flag,
    allowVersionUpgrade: flag,
    logging: some({ enable: flag }),
  }),
  "aws:elasticsearch/domain:Domain": some({ encryptAtRest: some({ enabled: flag }), vpcOptions: some({}) }),
  "aws:apigateway/restApi:RestApi": some({ endpointConfiguration: some({ types: text("EDGE", "PRIVATE") }) }),
  "aws:apigateway/stage:Stage": some({ cacheClusterEnabled: flag }),
};

async function main() {
  fs.mkdirSync(dir, { recursive: true });
  if (!fs.existsSync(path.join(dir, "node_modules"))) {
    fs.writeFileSync(path.join(dir, "package.json"), '{"name":"guard","version":"1.0.0"}');
    execFileSync("npm", ["install", "--ignore-scripts", "--no-audit", ...PACKAGES], {
      cwd: dir,
      stdio: "inherit",
    });
  }
  fs.writeFileSync(
    path.join(dir, "index.js"),
    'new (require("@pulumi/awsguard").AwsGuard)({ all: "mandatory" });',
  );
  const preloads = [[], ["-r", require.resolve("propmark/register")]];
  const env = { AWS_EC2_METADATA_DISABLED: "true" };
  const packs = await Promise.all(
    preloads.map((flags) => startPack([...flags, "index.js"], { cwd: dir, env })),
  );

  const counts = { requests: 0, failures: 0, violations: 0, undecided: 0 };
  const agree = async (method, Response, request) => {
    // Where a policy throws, both must fail, and say the same up to the stack.
    const answer = (pack) =>
      pack.call(method, request).then(
        (bytes) => Response.deserializeBinary(bytes).toObject(),
        (error) => ({ failed: error.details.split("\n").slice(0, 2) }),
      );
    const [stock, ours] = await Promise.all(packs.map(answer));
    ours.diagnosticsList?.forEach((diagnostic, n) => {
      // A message may differ only where it quoted a secret, or where its path went on inside one.
      const theirs = stock.diagnosticsList[n]?.message ?? "";
      const escaped = diagnostic.message.replace(/[^\w\s']/g, "\\$&");
      const loose = escaped.replaceAll("\\[secret\\]", ".+").replace(" can't be known", "(\\.\\S+)?$&");
      if (new RegExp(`^${loose}$`).test(theirs)) diagnostic.message = theirs;
      counts[diagnostic.message.startsWith("can't run") ? "undecided" : "violations"]++;
    });
    assert.deepStrictEqual(ours, stock);
    counts[stock.failed ? "failures" : "requests"]++;
    return stock;
  };
  try {
    const { policiesList } = await agree("GetAnalyzerInfo", pb.AnalyzerInfo);
    const config = new pb.ConfigureAnalyzerRequest();
    for (const name of ONLINE) {
      assert(policiesList.some((policy) => policy.name === name));
      config
        .getPolicyconfigMap()
        .set(name, new pb.PolicyConfig().setEnforcementlevel(2).setProperties(new Struct()));
    }
    await Promise.all(packs.map((pack) => pack.call("Configure", config)));
    for (const [type, arbitrary] of Object.entries(RESOURCES)) {
      for (const props of fc.sample(arbitrary, { seed: 1, numRuns: 100 })) {
        await agree("Analyze", pb.AnalyzeResponse, resource(props, { type }));
        const stack = new pb.AnalyzeStackRequest().setResourcesList([
          resource(props, { type, as: pb.AnalyzerResource }),
        ]);
        await agree("AnalyzeStack", pb.AnalyzeResponse, stack);
      }
    }
    assert(counts.violations > 0 && counts.undecided > 0);
    console.log(`${policiesList.length} policies agree:`, counts);
  } finally {
    packs.forEach((pack) => pack.stop());
  }
}

main();
