import type { Command } from "./arguments";
import * as check from "./check";
import * as documents from "./documents";
import * as review from "./review";
import * as scrub from "./scrub";

export const COMMANDS = new Map<string, Command>(
  [review, documents, scrub, check].flatMap(({ commands }) => Object.entries<Command>(commands)),
);

export function help(): string {
  const commands = [...COMMANDS].map(
    ([name, { files, usage, summary }]) =>
      `  propmark ${[name, ...files, usage].join(" ")}\n      ${summary}\n`,
  );
  return `Review, check and redact the plans and state of Terraform, OpenTofu and Pulumi.

${commands.join("")}
  -o, --output F   Write the result to a file, atomically and with mode 0600.
  -h, --help       Print this text.
  -V, --version    Print the version.

A file named - is standard input. An error exits 2 and prints no result. To make the inputs:

  terraform show -json tfplan > plan.json
  terraform providers schema -json > schema.json
  pulumi preview --json > preview.json
`;
}
