// Remediates one resource with this pack, and shows its marks before and after. It needs no Pulumi CLI.
import { secret, unknown, unmark } from "propmark";
import { testPack } from "propmark/policy";
import { policies } from "./policies";

function show(title: string, props: object): void {
  console.log(`${title}:`, props);
  console.log(`Secret: ${unmark(props).secrets.join(", ")}\n`);
}

async function main(): Promise<void> {
  const before = { host: "db1", user: "app", password: secret("correct horse battery"), subnet: unknown };
  show("Before", before);
  const { props, applied } = await testPack({ policies }).remediate({
    type: "example:index:Database",
    props: before,
  });
  show(`After ${applied.join(", ")}`, props);
}

void main();
