import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isSecret } from "propmark";
import { testProvider } from "propmark/provider";
import { Depot, options } from "./provider";

const folder = mkdtempSync(join(tmpdir(), "depot-"));
process.env.DEPOT_FILE = join(folder, "depot.json");
writeFileSync(process.env.DEPOT_FILE, JSON.stringify({ token: "test-token", repositories: {} }));
afterAll(() => rmSync(folder, { recursive: true }));

const settings = { registryAuth: [{ address: "depot.example", password: "test-token" }] };
const depot = testProvider(new Depot(), { ...options, settings });
const type = "depot:index:Repository";
const inputs = { name: "App", acl: ["writer", "admin"] };

test("a repository converges, though the service lowers its name and sorts its ACL", async () => {
  const updates = [{ ...inputs, acl: ["writer", "reader", "admin"] }];
  expect(await depot.converges({ type, inputs, updates })).toMatchObject({ message: "", warnings: [] });
});

test("its key is secret, and a new name replaces it", async () => {
  const state = await depot.create({ type, inputs });
  expect(isSecret(state.outputs, "deployKey")).toBe(true);
  expect((await depot.diff(state, { ...inputs, name: "Web" })).replaces).toEqual(["name"]);
  await depot.delete(state);
});

test("without its rules it would not converge, and those rules are suggested", async () => {
  const bare = testProvider(new Depot(), { settings });
  const { converges, rules } = await bare.converges({ type, inputs });
  expect(converges).toBe(false);
  expect(rules).toEqual({ acl: { unordered: true }, name: { compare: "case" } });
});
