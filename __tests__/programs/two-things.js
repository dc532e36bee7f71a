const pulumi = require("@pulumi/pulumi");

module.exports = ({ password }) => {
  const first = new pulumi.CustomResource("test:index:Thing", "first", { password: pulumi.secret(password) });
  const code = new pulumi.asset.AssetArchive({ "main.js": new pulumi.asset.StringAsset("run()") });
  new pulumi.CustomResource("test:index:Thing", "second", {
    password: pulumi.secret(password),
    peer: first.id,
    code,
  });
};
