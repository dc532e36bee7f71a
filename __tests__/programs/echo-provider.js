// A provider whose outputs are its inputs, and an id that no preview knows.
const { provider } = require("@pulumi/pulumi");

const check = async (_urn, _olds, news) => ({ inputs: news });
const create = async (_urn, inputs) => ({ id: "made", outs: inputs });

provider.main({ version: "1.0.0", check, create }, process.argv.slice(2));
