// The same through `import`, here and in a worker thread.
import assert from "node:assert";
import { once } from "node:events";
import { Worker, isMainThread } from "node:worker_threads";
import { Secret } from "propmark";
import { Secret as PolicySecret } from "propmark/policy";
import { jobs } from "./jobs.js";

assert.strictEqual(PolicySecret, Secret);
await jobs((entry) => import(entry));
if (isMainThread) assert.deepStrictEqual(await once(new Worker(new URL(import.meta.url)), "exit"), [0]);
