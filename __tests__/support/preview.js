// Previews an inline program with flags of the CLI that the Automation API lacks, and prints what the CLI did.
const { LocalWorkspace } = require("@pulumi/pulumi/automation");

async function preview(workDir, program, input, ...flags) {
  const stack = await LocalWorkspace.selectStack(
    { projectName: "test", stackName: "dev", program: async () => require(program)(JSON.parse(input)) },
    { workDir },
  );
  const run = stack.runPulumiCmd.bind(stack);
  stack.runPulumiCmd = (args, ...rest) => run(args[0] === "preview" ? [...args, ...flags] : args, ...rest);
  const { stdout } = await stack.preview();
  process.stdout.write(stdout, () => process.exit(0));
}

preview(...process.argv.slice(2));
