const pulumi = require("@pulumi/pulumi");

/** Each resource is its inputs, and its `options`. An `auth` is secret. */
module.exports = (resources) => {
  for (const [name, { options, ...inputs }] of Object.entries(resources)) {
    if (inputs.auth) inputs.auth = pulumi.secret(inputs.auth);
    void new pulumi.CustomResource("mirror:index:Thing", name, inputs, options);
  }
};
