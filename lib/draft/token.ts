import { INSPECT, STAND_IN } from "../envelope";
import type { StandIn } from "../envelope";
import type { Slot } from "./draft";

/**
 * What a remediation gets for an unknown. It can be put somewhere, and any other use throws. Testing it for
 * truth or equality cannot be trapped, so each read makes a new token, which must turn up in the result.
 */
export class Token implements ProxyHandler<object>, StandIn {
  readonly proxy: object = new Proxy({ [INSPECT]: () => "[unknown]" }, this);

  /** The policy did more with it than hold it, though it may have caught the error. */
  used = false;
  /** Its text was handed out, and nothing traps what is done to a string. */
  stringified = false;

  constructor(
    readonly slot: Slot,
    readonly sentinel: string,
    /** It stands for the token in JSON text. */
    readonly text: string,
    /** It was read along with its siblings, so the policy may never have looked at it. */
    readonly inBulk: boolean,
  ) {}

  needed(): Error {
    this.used = true;
    return this.slot.scope.unknownError(this.slot, this.sentinel);
  }

  open(reveal: boolean): unknown {
    return this.slot.open(reveal);
  }

  get(_: object, key: string | symbol): unknown {
    if (key === STAND_IN) return this;
    if (key === Symbol.toStringTag) return "Unknown";
    if (key === "then") return undefined;
    if (key !== "toJSON") throw this.needed();
    return () => {
      this.stringified = true;
      return this.text;
    };
  }

  has(_: object, key: string | symbol): boolean {
    if (typeof key === "symbol") return false;
    throw this.needed();
  }

  ownKeys(): never {
    throw this.needed();
  }

  getOwnPropertyDescriptor(): never {
    throw this.needed();
  }

  set(): never {
    throw this.needed();
  }

  deleteProperty(): never {
    throw this.needed();
  }
}
