// Starts a policy pack and talks to it as the engine does, through Pulumi's generated messages.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { promisify } = require("node:util");
const grpc = require("@grpc/grpc-js");
const pb = require("@pulumi/pulumi/proto/analyzer_pb");
const { Struct } = require("google-protobuf/google/protobuf/struct_pb");
const { root } = require("./tools");

const TYPE = "test:index:Thing";
const urnOf = (name, type = TYPE) => `urn:pulumi:dev::app::${type}::${name}`;

/** An AnalyzeRequest, or another message with the same first fields. */
function resource(props, { name = "thing", type = TYPE, as: Message = pb.AnalyzeRequest } = {}) {
  const message = new Message().setType(type).setName(name).setUrn(urnOf(name, type));
  message.setOptions?.(new pb.AnalyzerResourceOptions());
  return message.setProperties(Struct.fromJavaScript(props));
}

/** `args` are Node's. The pack is found on the port that it prints. */
async function startPack(args, { env, cwd = root } = {}) {
  const child = spawn(process.execPath, ["-r", require.resolve("./orphan"), ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  let stderr = "";
  child.stderr.on("data", (chunk) => (stderr += chunk));
  const [line] = await Promise.race([once(child.stdout, "data"), once(child, "close")]);
  if (!Buffer.isBuffer(line)) throw new Error(`the pack exited with ${line}: ${stderr}`);
  const options = { "grpc.enable_http_proxy": 0, "grpc.max_receive_message_length": -1 };
  const client = new grpc.Client(`127.0.0.1:${parseInt(line)}`, grpc.credentials.createInsecure(), options);
  const asIs = (bytes) => bytes;
  return {
    pid: child.pid,
    stderr: () => stderr,
    /** Takes a message or its bytes, and gives bytes. */
    call: (method, request = Buffer.alloc(0)) =>
      new Promise((resolve, reject) => {
        const bytes = Buffer.isBuffer(request) ? request : Buffer.from(request.serializeBinary());
        client.makeUnaryRequest(`/pulumirpc.Analyzer/${method}`, asIs, asIs, bytes, (error, response) =>
          error ? reject(error) : resolve(response),
        );
      }),
    stop() {
      client.close();
      child.kill();
    },
  };
}

/** The engine's side of a pack's runner, which only logs to it. */
async function startEngine() {
  const server = new grpc.Server();
  const asIs = (bytes) => bytes;
  let logged = "";
  const log = ({ request }, done) => {
    logged += request;
    done(null, Buffer.alloc(0));
  };
  server.register("/pulumirpc.Engine/Log", log, asIs, asIs, "unary");
  const bind = promisify(server.bindAsync.bind(server));
  const port = await bind("127.0.0.1:0", grpc.ServerCredentials.createInsecure());
  return { address: `127.0.0.1:${port}`, logged: () => logged, stop: () => server.forceShutdown() };
}

/** The properties of the last remediation in a response. */
const remediated = (bytes) =>
  pb.RemediateResponse.deserializeBinary(bytes).getRemediationsList().at(-1).getProperties().toJavaScript();

module.exports = { Struct, TYPE, pb, remediated, resource, startEngine, startPack, urnOf };
