// Uses all that a pack can, on the SDK that the first argument names.
const pulumi = require("@pulumi/pulumi");

const sdk = require(process.argv[2]);

class Thing extends pulumi.CustomResource {
  static __pulumiType = "test:index:Thing";
}
class Other extends pulumi.CustomResource {
  static __pulumiType = "test:index:Other";
}
class Legacy {
  static isInstance = (object) => object.__pulumiType === "test:index:Other";
}

const show = ({ type, name, urn, opts, props, provider }) => ({ type, name, urn, opts, props, provider });
const names = (resources) => resources.map((resource) => resource.name);

const policies = {
  echo: {
    displayName: "Echo",
    severity: "high",
    tags: ["a", "b"],
    url: "https://example.com/echo",
    remediationSteps: "None.",
    framework: { name: "F", version: "1", reference: "1.1", specification: "Spec." },
    configSchema: {
      properties: { max: { type: "number", default: 3 }, list: { type: "array" } },
      required: ["max"],
    },
    validateResource: (args, report) =>
      report(JSON.stringify([show(args), args.getConfig(), [...args.stackTags], args.asType(Thing)?.size])),
  },
  several: {
    enforcementLevel: "advisory",
    validateResource: [
      (_, report) => report("", "urn:other"),
      (args) => args.notApplicable("not today"),
      (args) => args.notApplicable(),
      (_, report) => report({ message: "m", name: "n", description: "d", enforcementLevel: "mandatory" }),
      async (_, report) => report({ severity: "low", urn: "urn:other" }),
    ],
  },
  typed: {
    validateResource: sdk.validateResourceOfType(Other, (props, _, report) => report(`${props.size}`)),
  },
  legacy: { validateResource: sdk.validateResourceOfType(Legacy, (_, __, report) => report("legacy")) },
  off: { enforcementLevel: "disabled", validateResource: (_, report) => report("on") },
  both: {
    enforcementLevel: "remediate",
    ...sdk.validateRemediateResourceOfType(Thing, (props, _, report) => {
      if (props.size < 10) report("too small");
      props.size = 10;
      return props;
    }),
  },
  fixes: {
    enforcementLevel: "remediate",
    remediateResource: ({ props, opts, provider }) => ({ twice: props.size * 2, opts, by: provider?.name }),
  },
  quiet: { enforcementLevel: "remediate", remediateResource() {} },
  checks: { enforcementLevel: "remediate", validateResource: (_, report) => report("always") },
  stack: {
    severity: "critical",
    validateStack({ resources, stackTags }, report) {
      for (const one of resources) {
        const byProperty = Object.entries(one.propertyDependencies).map(([key, all]) => [key, names(all)]);
        const links = [
          one.parent?.name,
          names(one.dependencies),
          byProperty,
          one.isType(Thing),
          stackTags.size,
        ];
        report(JSON.stringify([show(one), links]), one.urn);
      }
    },
  },
  others: {
    validateStack: sdk.validateStackResourcesOfType(Other, (all, _, report) => report(`${all.length}`)),
  },
};

new sdk.PolicyPack(
  "parity",
  {
    enforcementLevel: "mandatory",
    description: "All of it.",
    displayName: "Parity",
    readme: "# Parity",
    provider: "test",
    tags: ["t"],
    repository: "https://example.com/parity",
    policies: Object.entries(policies).map(([name, policy]) => ({
      name,
      description: `About ${name}.`,
      ...policy,
    })),
  },
  {
    all: "advisory",
    echo: { max: 4, list: [null, { a: true }] },
    off: { enforcementLevel: "mandatory" },
    quiet: {},
  },
);
