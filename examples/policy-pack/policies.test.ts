import { secret, testPack, unknown } from "propmark/policy";
import { policies } from "./policies";

const pack = testPack({ policies, config: { "owner-tag": { owner: "data" } } });
const database = (password: unknown) => ({
  type: "example:index:Database",
  props: { host: "db1", user: "app", password },
});

test("a plain password becomes secret, and so does the URL that holds it", async () => {
  const { props, applied } = await pack.remediate(database("correct horse"));
  expect(applied).toEqual(["password-is-secret", "connection-url", "owner-tag"]);
  expect(props).toEqual({
    host: "db1",
    user: "app",
    password: secret("correct horse"),
    url: secret("postgres://app:correct%20horse@db1?sslmode=require"),
    tags: { owner: "data" },
  });
});

test("a token's checksum becomes secret, and so does a copy that the program left plain", async () => {
  const props = { token: secret("tk_5f1c9e07"), args: ["--token=tk_5f1c9e07"] };
  expect((await pack.remediate({ type: "example:index:App", props })).marks).toEqual([
    { path: "args[0]", reason: "copy", source: "token" },
    { path: "annotations.checksum", reason: "derived", source: "token" },
  ]);
});

test("in a preview, only the policy that needs the password is undecided", async () => {
  const { applied, undecided } = await pack.remediate(database(secret(unknown)));
  expect(applied).toEqual(["owner-tag"]);
  expect(undecided).toMatchObject([{ policy: "connection-url", path: "password" }]);
});

test("a short password is reported, and not shown", async () => {
  const { violations } = await pack.validate(database(secret("hunter2")));
  expect(violations).toMatchObject([
    { level: "mandatory", message: expect.stringContaining('"[secret]" is too') },
  ]);
});
