const pulumi = require("@pulumi/pulumi");

const thing = (name, inputs, options) => new pulumi.CustomResource("test:index:Thing", name, inputs, options);

module.exports = ({ password, second }) => {
  thing("db", { password: pulumi.secret(password), note: `log in with ${password}` });
  thing("vm", { size: 1, zone: second ? "b" : "a" });
  thing("idle", { size: 1 });
  if (!second) return void thing("retired", { size: 1 });
  const job = thing("job", { script: new pulumi.asset.StringAsset(`run ${password}`) });
  thing("trigger", { job: job.id });
  thing("adopted", { size: 99 }, { import: "old-id" });
  thing("found", {}, { id: "other-id" });
};
