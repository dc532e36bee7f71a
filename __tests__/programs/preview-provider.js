// A provider that replaces on `zone`, and whose service has always resized what it reads.
const { provider } = require("@pulumi/pulumi");

provider.main(
  {
    version: "1.0.0",
    check: async (_urn, _olds, news) => ({ inputs: news }),
    diff: async (_id, _urn, olds, news) => ({
      changes: JSON.stringify(olds) !== JSON.stringify(news),
      replaces: olds.zone === news.zone ? [] : ["zone"],
    }),
    create: async (_urn, inputs) => ({ id: "made", outs: inputs }),
    read: async (id, _urn, props) => ({ id, props: { ...props, size: 99 }, inputs: { size: 99 } }),
  },
  process.argv.slice(2),
);
