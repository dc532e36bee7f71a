const pulumi = require("@pulumi/pulumi");

/** `repositories` holds each one's inputs, and its `ignoreChanges`. */
module.exports = ({ address, token, repositories }) => {
  // JSON text, as a generated SDK sends it.
  const registryAuth = JSON.stringify([{ address, username: "ci", password: token }]);
  const provider = new pulumi.ProviderResource("depot", "depot", { registryAuth });
  for (const [name, { ignoreChanges, ...inputs }] of Object.entries(repositories)) {
    void new pulumi.CustomResource("depot:index:Repository", name, inputs, { provider, ignoreChanges });
  }
};
