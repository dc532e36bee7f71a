// `propmark show` and `suggest`, as whole processes, beside the real `terraform show`.
const { which } = require("../__tests__/support/tools");
const { RESOURCES, cli, node, race, scratch, withLargePlan } = require("./command");
const { table } = require("./support");

/** Twenty rules. Most match something, so that each update is decoded and compared under them. */
const CONFIG = {
  resources: {
    terraform_data: {
      output: { computed: true },
      "input.name": { compare: "case" },
      "input.image": { strip: "^registry\\.example/" },
      "input.token": { compare: "trim" },
      "input.ports": { unordered: true },
      "input.labels": { emptyIsAbsent: true },
      "input.labels.app": { aliases: { web: "www" } },
      "input.labels.tier": { compare: "whitespace" },
      "input.labels.zone": { compare: "dns" },
      "input.labels.aws:*": { ignore: true },
      "input.policy": { preset: "iamPolicy" },
      "input.policy.Action": { unordered: "set" },
      "**.timeout": { compare: "duration" },
      "**.cidr": { compare: "ip" },
    },
    "terraform_data.service[*]": {
      "input.ports[*]": { compare: "scalar" },
      "input.replicas": { default: 1 },
      "input.manifest": { decode: "yaml" },
    },
    "random_*": {
      "keepers.owner": { compare: "case" },
      "keepers.generation": { compare: "version" },
      id: { computed: true },
    },
  },
};

withLargePlan(() => {
  scratch.write("config.json", JSON.stringify(CONFIG));
  const rules = `${Object.values(CONFIG.resources).flatMap(Object.keys).length} rules`;
  const run = (verb, ...flags) => node(cli, verb, "plan.json", "--schema", "schema.json", ...flags);
  const commands = {
    "`show`": run("show"),
    [`\`show\`, ${rules}`]: run("show", "--config", "config.json"),
    [`\`show\`, ${rules}, Markdown`]: run("show", "--config", "config.json", "--format", "markdown"),
    "`suggest`": run("suggest"),
  };
  const terraform = [which("terraform"), "show", "-no-color", "tfplan"];
  const [theirs, ...ours] = race([terraform, ...Object.values(commands)], 11);
  table(
    `Reviewing ${RESOURCES} resources`,
    Object.keys(commands).map((Command, index) => ({
      Command,
      "propmark, ms": ours[index].ms,
      "`terraform show`, ms": theirs.ms,
      "Times as fast": theirs.ms / ours[index].ms,
    })),
  );
});
