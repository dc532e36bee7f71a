const { PolicyPack, guardSecrets } = require("propmark/policy");

new PolicyPack("guard", { policies: guardSecrets() });
