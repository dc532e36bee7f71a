// Builds a URL from a secret, and names that secret in a violation. POLICY_SDK says on which SDK.
const { setTimeout } = require("node:timers/promises");

const { PolicyPack } = require(process.env.POLICY_SDK ?? "propmark/policy");

const mine = (callback) => (args, report) =>
  args.type === "test:index:Thing" ? callback(args, report) : undefined;

new PolicyPack("urls", {
  policies: [
    {
      name: "add-url",
      description: "Adds a connection URL.",
      enforcementLevel: "remediate",
      remediateResource: mine(async ({ props }) => {
        if (props.wait) await setTimeout(props.wait);
        if (props.fail) throw new Error(`cannot use ${props.password} ${"!".repeat(props.fail)}`);
        return { ...props, owner: "data", url: `pg://app:${props.password}@db` };
      }),
    },
    {
      name: "gossip",
      description: "Says too much.",
      validateResource: mine(({ props }, report) => report(`the password is ${props.password}`)),
    },
  ],
});
