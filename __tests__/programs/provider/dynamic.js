// The SDK's own host of dynamic providers, which the CLI's Node bundle starts the same way.
require("@pulumi/pulumi/cmd/dynamic-provider");
