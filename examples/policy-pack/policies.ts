import { createHash } from "node:crypto";
import { guardSecrets, isSecret, isUnknown, Secret } from "propmark/policy";
import type { Policies } from "propmark/policy";

const APP = "example:index:App";
const DATABASE = "example:index:Database";

export const policies: Policies = [
  ...guardSecrets(),
  {
    name: "password-is-secret",
    description: "A database's password is stored encrypted.",
    enforcementLevel: "remediate",
    remediateResource({ type, props }) {
      if (type !== DATABASE || !("password" in props) || isSecret(props, "password")) return undefined;
      return { ...props, password: new Secret(props.password) };
    },
  },
  {
    name: "connection-url",
    description: "A database has a connection URL that requires TLS.",
    enforcementLevel: "remediate",
    remediateResource({ type, props }) {
      if (type !== DATABASE || !("password" in props)) return undefined;
      // The URL holds a copy of the password, so it becomes secret. Nothing here has to say so.
      const url = `postgres://${props.user}:${encodeURIComponent(props.password)}@${props.host}?sslmode=require`;
      return { ...props, url };
    },
  },
  {
    name: "restart-on-rotation",
    description: "An app restarts when its token changes.",
    enforcementLevel: "remediate",
    // A checksum is no copy. This mode finds that it depends on the token, and that `restart` does not.
    secrets: "derived",
    remediateResource({ type, props }) {
      if (type !== APP || !("token" in props)) return undefined;
      const checksum = createHash("sha256").update(props.token).digest("hex");
      return { ...props, annotations: { ...props.annotations, checksum, restart: "on-change" } };
    },
  },
  {
    name: "owner-tag",
    description: "A database has an owner.",
    enforcementLevel: "remediate",
    configSchema: { properties: { owner: { type: "string", default: "platform" } } },
    remediateResource({ type, props, getConfig }) {
      if (type !== DATABASE) return undefined;
      return { ...props, tags: { owner: getConfig<{ owner: string }>().owner, ...props.tags } };
    },
  },
  {
    name: "password-length",
    description: "A password has twelve characters or more.",
    enforcementLevel: "mandatory",
    validateResource({ type, props }, report) {
      // A generated password is unknown in a preview, and is checked in the update.
      if (type !== DATABASE || isUnknown(props, "password")) return;
      if (props.password?.length < 12) report(`"${props.password}" is too short.`);
    },
  },
];
