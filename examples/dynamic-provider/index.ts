// A dynamic provider whose service sorts a team's members and gives it an id of its own.

import * as pulumi from "@pulumi/pulumi";
import type * as Propmark from "propmark/provider";

interface TeamInputs {
  name: string;
  members: string[];
}

const stored = (inputs: TeamInputs) => ({
  name: inputs.name,
  members: [...inputs.members].sort(),
  arn: `arn:team/${inputs.name}`,
});

const provider: pulumi.dynamic.ResourceProvider<TeamInputs> = {
  async diff(_id, olds, news) {
    // Pulumi serializes this function, and native code cannot be serialized: load propmark in here.
    const { providerDiff } = require("propmark/provider") as typeof Propmark;
    const rules = { name: { replace: true }, members: { unordered: true } };
    return providerDiff(olds, news, rules, { outputs: ["arn"] });
  },
  async create(inputs) {
    return { id: inputs.name, outs: stored(inputs) };
  },
  async update(_id, _olds, news) {
    return { outs: stored(news) };
  },
};

export class Team extends pulumi.dynamic.Resource {
  declare readonly arn: pulumi.Output<string>;

  constructor(name: string, inputs: TeamInputs, options?: pulumi.CustomResourceOptions) {
    super(provider, name, { ...inputs, arn: undefined }, options);
  }
}
