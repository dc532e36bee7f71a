// Runs one job on a value 500 levels deep in a worker with a small stack, and prints how it ended.
const { Worker, isMainThread, workerData } = require("node:worker_threads");

if (isMainThread) {
  const worker = new Worker(__filename, {
    workerData: process.argv[2],
    resourceLimits: { stackSizeMb: 0.5 },
  });
  worker.on("error", (error) => console.log(error.code ?? error.name));
} else {
  const { align, diff, mark, redact, rewrite, secret } = require("propmark");
  const { Plan, redactDocument } = require("propmark/plan");
  const deep = (leaf) => Array.from({ length: 500 }).reduce((inner) => ({ a: inner }), leaf);
  const text = (leaf) => '{"a":'.repeat(500) + leaf + "}".repeat(500);
  const change = `{"actions":["update"],"before":${text(1)},"after":${text(2)}}`;
  const plan = `{"format_version":"1.2","resource_changes":[{"address":"a.b","type":"a","name":"b","change":${change}}]}`;
  const jobs = {
    diff: () => diff(deep(1), deep(2), { "**": { unordered: true } }),
    align: () => align(deep(1), deep(2)),
    mark: () => mark(deep(1), ["**.b"]),
    redact: () => redact(deep(secret("correct horse"))),
    rewrite: () => rewrite(deep(secret("correct horse")), (draft) => JSON.parse(JSON.stringify(draft))),
    redactDocument: () => redactDocument(plan),
    render: () => Plan.parse(plan).render(),
  };
  Promise.resolve(jobs[workerData]()).then(() => console.log("done"));
}
