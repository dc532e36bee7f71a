// The spellings of a mark that JavaScript meets: Pulumi's envelopes and sentinels, and our stand-ins.

export const SIGNATURE = "4dabf18193072939515e22adb298388d";
export const SECRET = "1b47061264138c4ac30d75fd1eb44270";
export const OUTPUT = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
export const ASSET = "c44067f5952c0a294b673a41bacd8c17";
export const ARCHIVE = "0def7320c3a5731c473e5ecbe6d01bc7";
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

const SENTINELS = new Set([
  UNKNOWN,
  "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
  "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
  "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
  "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
  "030794c1-ac77-496b-92df-f27374a8bd58",
  "e48ece36-62e2-4504-bad9-02848725956a",
]);

export type Step = string | number;
export type Fields = Record<Step, unknown>;

/**
 * Behind an object that stands for wire data: a `Secret`, `unknown`, a draft. It is found under a registered
 * symbol, so that it is recognized across realms and installed copies.
 */
export interface StandIn {
  /** The wire form, one level deep. `reveal` says that the caller's caller will get to see its secrets. */
  open(reveal: boolean): unknown;
}

export const STAND_IN = Symbol.for("propmark.standIn");

export const INSPECT = Symbol.for("nodejs.util.inspect.custom");

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

/** Made by a literal or without a prototype, in any realm. */
export function isPlainObject(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function standInOf(value: object): StandIn | undefined {
  return (value as { [STAND_IN]?: StandIn })[STAND_IN];
}

export function isSentinel(value: unknown): value is string {
  return typeof value === "string" && value.length === UNKNOWN.length && SENTINELS.has(value);
}

export function secretEnvelope(value: unknown): Fields {
  return { [SIGNATURE]: SECRET, value: value === undefined ? null : value };
}

/** The policy SDK's own `Secret`, which has no brand, from whichever copy of the SDK. */
export function isSdkSecret(value: Fields): boolean {
  const type: unknown = value.constructor;
  return typeof type === "function" && type.name === "Secret" && Object.hasOwn(value, "value");
}

/** Sets an own property, even one named `__proto__`. */
export function put(object: object, key: Step, value: unknown): void {
  if (key !== "__proto__") (object as Fields)[key] = value;
  else Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
}

/** Takes the marks off one node. What is left is a scalar, a sentinel, a container or an opaque envelope. */
export function peel(value: unknown): { data: unknown; secret: boolean } {
  let secret = false;
  // A secret can be made to hold itself.
  for (let layers = 0; isObject(value) && layers < 1000; layers++) {
    const standIn = standInOf(value);
    const signature = standIn ? undefined : value[SIGNATURE];
    if (standIn) value = standIn.open(false);
    else if (signature === "number") value = Number(value.value);
    else if (signature === OUTPUT) {
      secret ||= value.secret === true;
      value = "value" in value ? value.value : UNKNOWN;
    } else if (signature === SECRET || isSdkSecret(value)) {
      secret = true;
      if (!("value" in value)) break;
      value = value.value;
    } else break;
  }
  return { data: value, secret };
}
