// The example provider, as it is or with one thing changed by DEPOT_VARIANT.
const { main } = require("propmark/provider");
const { Depot, options } = require("../../../examples/bin/provider/provider");

const variants = {
  example: () => require("../../../examples/bin/provider"),
  unmarked: () => main(Object.assign(new Depot(), { schema: undefined }), process.argv.slice(2), options),
  update: () => main(new Depot(), process.argv.slice(2), { ...options, onIgnoredConfig: "update" }),
};
variants[process.env.DEPOT_VARIANT ?? "example"]();
