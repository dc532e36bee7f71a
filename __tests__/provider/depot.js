// The example provider, as it is or with one thing changed by DEPOT_VARIANT.
require("./typescript");
const { main } = require("propmark/provider");
const { Depot, options } = require("../../examples/provider/provider");

const variants = {
  example: () => require("../../examples/provider"),
  unmarked: () => main(Object.assign(new Depot(), { schema: undefined }), process.argv.slice(2), options),
  update: () => main(new Depot(), process.argv.slice(2), { ...options, onIgnoredConfig: "update" }),
};
variants[process.env.DEPOT_VARIANT ?? "example"]();
