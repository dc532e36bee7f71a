// Lets a plain Node process require the examples.
const { transformFileSync } = require("@swc/core");

require.extensions[".ts"] = (module, file) => {
  const { code } = transformFileSync(file, { module: { type: "commonjs" }, jsc: { target: "es2022" } });
  module._compile(code, file);
};
