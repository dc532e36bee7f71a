// How time and memory grow: each job at a large size and at ten times that, in a process of its own.
const { execFileSync } = require("node:child_process");
const { properties, table } = require("./support");

const SIZES = [2e6, 20e6];

const JOBS = {
  "Remediation that copies everything"(bytes) {
    const props = properties(bytes);
    const policies = [{ name: "p", remediateResource: (args) => JSON.parse(JSON.stringify(args.props)) }];
    const pack = require("propmark/policy").testPack({ enforcementLevel: "remediate", policies });
    return () => pack.remediate({ type: "a:b:C", props });
  },
  "Remediation that rebuilds and reverses a list"(bytes) {
    const list = properties(bytes).spec.template.spec.containers;
    return () =>
      require("propmark").rewrite(list, (all) => all.map((one) => ({ ...one, image: "x" })).reverse());
  },
  "Redaction of a value"(bytes) {
    const value = properties(bytes);
    return () => require("propmark").redact(value);
  },
  "Diff in which every secret changed"(bytes) {
    const [olds, news] = [properties(bytes, 1), properties(bytes, 2)];
    return () => require("propmark").diff(olds, news, { "**.containers": { key: "name" } });
  },
};

async function measure(name, bytes) {
  await JOBS[name](1000)();
  const work = JOBS[name](bytes);
  const [resident, start] = [process.memoryUsage.rss(), performance.now()];
  await work();
  console.log(
    JSON.stringify([performance.now() - start, process.resourceUsage().maxRSS / 1024 - resident / 2 ** 20]),
  );
}

if (process.argv.length > 2) measure(process.argv[2], Number(process.argv[3]));
else {
  const rows = Object.keys(JOBS).map((name) => {
    const [small, large] = SIZES.map((bytes) =>
      JSON.parse(execFileSync(process.execPath, [__filename, name, bytes])),
    );
    return {
      Work: name,
      "2 MB, ms": small[0],
      "20 MB, ms": large[0],
      "× time": large[0] / small[0],
      "× memory": large[1] / small[1],
    };
  });
  table("Growth", rows);
}
