// What the benchmarks share: the input, the clock and the table.
const { S } = require("../__tests__/support/wire");

const SIZES = { "1 KB": 1000, "20 KB": 20_000, "1 MB": 1_000_000 };

/** Kubernetes-like wire properties of about this many bytes of JSON, with one secret in each 500. */
function properties(bytes, salt = 0) {
  const container = (n) => ({
    name: `service-${n}`,
    image: `registry.example/team/service-${n}:1.${n % 40}.0`,
    args: ["--listen", `:${8000 + (n % 900)}`, "--verbose"],
    env: [
      { name: "REGION", value: "north-1" },
      { name: "TOKEN", value: S(`tok_${Math.imul(n + salt * 7919 + 1, 2654435761) >>> 0}_${n}`) },
    ],
    ports: [{ containerPort: 8000 + (n % 900), protocol: "TCP" }],
    resources: { limits: { cpu: "500m", memory: "256Mi" } },
    readinessProbe: { httpGet: { path: "/healthz", port: 8080 }, periodSeconds: 10 },
  });
  const containers = Array.from({ length: Math.round(bytes / 500) }, (_, n) => container(n));
  return {
    kind: "Deployment",
    metadata: { name: `app-${salt}`, labels: { app: "web" } },
    spec: { replicas: 3, template: { spec: { containers } } },
  };
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Median milliseconds a call for each of `{ name: work }`. They take turns, so that noise falls on all. */
async function race(contenders, { rounds = 7, slice = 150 } = {}) {
  const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = -2; round < rounds; round++) {
    for (const [name, work] of Object.entries(contenders)) {
      const start = performance.now();
      let calls = 0;
      do {
        const result = work();
        if (result instanceof Promise) await result;
        calls++;
      } while (performance.now() - start < slice);
      if (round >= 0) samples[name].push((performance.now() - start) / calls);
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, times]) => [name, median(times)]));
}

const figure = (number) => String(Number(number.toPrecision(3)));

/** Prints a list of objects as a Markdown table. */
function table(title, rows) {
  const line = (cells) => `| ${cells.map((c) => (typeof c === "number" ? figure(c) : c)).join(" | ")} |`;
  const columns = Object.keys(rows[0]);
  const body = rows.map((row) => line(columns.map((column) => row[column] ?? "")));
  console.log([`\n### ${title}\n`, line(columns), line(columns.map(() => "---")), ...body].join("\n"));
}

module.exports = { SIZES, figure, median, properties, race, table };
