// A provider whose service holds whatever the file MIRROR_FILE says: `{ rules, held: { [name]: properties } }`.
const fs = require("node:fs");
const { main } = require("propmark/provider");

const load = () => JSON.parse(fs.readFileSync(process.env.MIRROR_FILE, "utf8"));
const nameOf = (urn) => urn.split("::").at(-1);
const held = (urn) => load().held[nameOf(urn)];

const provider = {
  version: "1.0.0",
  create: async (urn) => ({ id: nameOf(urn), outs: held(urn) }),
  // A resource whose name says so is read with its inputs.
  read: async (id, urn) => ({ id, props: held(urn), inputs: /Inputs$/.test(urn) ? held(urn) : undefined }),
  update: async (_id, urn) => ({ outs: held(urn) }),
};
const rules = { ...load().rules, label: { normalize: (text) => text.replaceAll("_", "-") } };
void main(provider, process.argv.slice(2), { resources: { "mirror:index:Thing": rules } });
