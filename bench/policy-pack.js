// The policies of each scenario. Run as a program, it serves one: node policy-pack.js SDK SCENARIO [MODE]
const { createHash } = require("node:crypto");

const many = (count, policy) => Array.from({ length: count }, () => policy);

function check({ props }, report) {
  const [first] = props.spec.template.spec.containers;
  if (props.spec.replicas < 2 || first.image.endsWith(":latest")) report("not fit for production");
}

function setTag({ props }) {
  props.metadata.labels.owner = "data";
  return props;
}

function spread({ props }) {
  return { ...props, metadata: { ...props.metadata, labels: { ...props.metadata.labels, owner: "data" } } };
}

function readAll({ props }) {
  return { ...JSON.parse(JSON.stringify(props)), owner: "data" };
}

function setChecksum({ props }) {
  const [first] = props.spec.template.spec.containers;
  props.metadata.labels.checksum = createHash("sha256").update(first.env[1].value).digest("hex");
  return props;
}

const SCENARIOS = {
  tag: [{ remediateResource: setTag }],
  spread: [{ remediateResource: spread }],
  copy: [{ remediateResource: readAll }],
  checksum: [{ remediateResource: setChecksum }],
  analyze: many(20, { validateResource: check }),
  stack: many(10, {
    validateStack: ({ resources }, report) => resources.forEach((one) => check(one, report)),
  }),
  report: [
    { validateStack: ({ resources }, report) => resources.forEach(({ urn }) => report("no owner", urn)) },
  ],
};

const policiesOf = (scenario) =>
  SCENARIOS[scenario].map((hooks, n) => ({ name: `p${n}`, description: "Rule.", ...hooks }));

module.exports = { policiesOf };

if (require.main === module) {
  const [sdk, scenario, secrets] = process.argv.slice(2);
  const { PolicyPack } = require(sdk);
  new PolicyPack("bench", { enforcementLevel: "remediate", secrets, policies: policiesOf(scenario) });
}
