import {
  INSPECT,
  SECRET,
  SIGNATURE,
  STAND_IN,
  UNKNOWN,
  isObject,
  secretEnvelope,
  standInOf,
} from "./envelope";
import type { Fields, StandIn } from "./envelope";
import { brand } from "./errors";

/** Plain JSON data. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** JSON data in which any node may be a `Secret` or `unknown`. */
export type Value = null | boolean | number | string | Secret<Value> | Unknown | Value[] | Properties;

/** A value that is an object. */
export interface Properties {
  [key: string]: Value;
}

const BRAND = Symbol.for("propmark.secret");

function printAs(target: object, text: string): void {
  const method = { value: () => text, writable: true, configurable: true };
  Object.defineProperties(target, { toString: method, toJSON: method, [INSPECT]: method });
}

class Content implements StandIn {
  constructor(
    public value: unknown,
    /** The envelope that it came in, where that says more than "secret". */
    public envelope?: Fields,
  ) {}

  open(): unknown {
    if (!this.envelope) return secretEnvelope(this.value);
    const bare = this.value === unknown && !("value" in this.envelope);
    return bare ? this.envelope : { ...this.envelope, value: this.value };
  }
}
printAs(Content.prototype, "[secret]");

const contents = new WeakMap<object, Content>();

// Enumerable, so that deep equality in a test compares what is inside. A getter, so that no dump shows it.
const CONTENT: PropertyDescriptor = {
  enumerable: true,
  get(this: object) {
    return contents.get(this);
  },
};

/** A secret value. It prints and stringifies as `[secret]`. */
export class Secret<T = unknown> {
  constructor(value: T) {
    let inner: unknown = value;
    if (inner instanceof Secret) inner = inner.value;
    else if (isObject(inner) && !standInOf(inner) && inner[SIGNATURE] === SECRET && "value" in inner) {
      inner = inner.value;
    }
    contents.set(this, new Content(inner));
    Object.defineProperty(this, STAND_IN, CONTENT);
  }

  /** The plain value. */
  get value(): T {
    return (standInOf(this) as Content).value as T;
  }

  set value(value: T) {
    (standInOf(this) as Content).value = value;
  }

  declare readonly toString: () => "[secret]";
  declare readonly toJSON: () => "[secret]";
}
printAs(Secret.prototype, "[secret]");
Object.defineProperty(Secret.prototype, BRAND, { value: true });
brand(Secret, BRAND);

/** Marks a value as secret. One that is secret already is not wrapped again. */
export function secret<T>(value: Secret<T>): Secret<T>;
export function secret<T>(value: T): Secret<T>;
export function secret(value: unknown): Secret {
  return value instanceof Secret ? value : new Secret(value);
}

/** A secret that goes back on the wire in the envelope that it came in. */
export function secretIn(envelope: Fields, value: unknown): Secret {
  const made = secret(value);
  const content = standInOf(made) as Content;
  content.envelope = Object.fromEntries(
    Object.entries(envelope).map(([k, v]) => [k, k === "value" ? null : v]),
  );
  return made;
}

/** The type of `unknown`. */
export interface Unknown {
  readonly toString: () => "[unknown]";
  readonly toJSON: () => "[unknown]";
}

function makeUnknown(): Unknown {
  const prototype = {};
  printAs(prototype, "[unknown]");
  const standIn: StandIn = { open: () => UNKNOWN };
  return Object.freeze(
    Object.create(prototype, { [STAND_IN]: { value: standIn, enumerable: true } }) as Unknown,
  );
}

/** The one unknown value: something that a preview or a plan cannot know yet. */
export const unknown: Unknown = ((globalThis as Record<symbol, Unknown | undefined>)[
  Symbol.for("propmark.unknown")
] ??= makeUnknown());
