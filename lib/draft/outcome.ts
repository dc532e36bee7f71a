// Writes what a remediation returned for `src/remediate/edit.rs`, which describes the format.

import { SIGNATURE, secretEnvelope } from "../envelope";
import type { Fields, StandIn, Step } from "../envelope";
import { Encoder } from "../wire";
import { Draft, Slot } from "./draft";
import type { Remediation } from "./remediation";
import { Token } from "./token";

interface Output {
  promise(withUnknowns: boolean): Promise<unknown>;
  isKnown: Promise<boolean>;
  isSecret: Promise<boolean>;
}

/** What a promise or a Pulumi output comes to. */
export async function awaited(pending: Fields, unknown: unknown): Promise<{ value: unknown }> {
  if (pending.__pulumiOutput !== true) return { value: await pending };
  const output = pending as unknown as Output;
  const [value, known, secret] = await Promise.all([output.promise(false), output.isKnown, output.isSecret]);
  const content = known ? value : unknown;
  return { value: secret ? secretEnvelope(content) : content };
}

export class Outcome extends Encoder {
  /** Promises and outputs that have to be waited for, and the result written again. */
  readonly waiting = new Set<Fields>();
  #carried = new Set<Token>();
  #kept = new Map<Draft | undefined, Set<Step>>();
  #embedded: Token | undefined;

  constructor(
    private readonly run: Remediation,
    private readonly settled: Map<Fields, { value: unknown }> = new Map(),
  ) {
    super(false);
  }

  /** An unknown that the policy did more with than carry along. */
  needed(): Token | undefined {
    const dropped = (token: Token) => !this.#carried.has(token) && (!token.inBulk || this.#holds(token.slot));
    return this.#embedded ?? [...this.run.tokens.values()].find(dropped);
  }

  #holds({ draft, step }: Slot): boolean {
    return this.#kept.get(draft)?.has(step) === true || (draft !== undefined && this.#holds(draft.slot));
  }

  #reference(draft: Draft | undefined, step: Step): Fields {
    if (this.run.tokens.size > 0) this.#kept.set(draft, (this.#kept.get(draft) ?? new Set<Step>()).add(step));
    return { [SIGNATURE]: this.run.numberOf(draft), at: step };
  }

  #edited(draft: Draft): Fields {
    const value = draft.mapCells((cell) => {
      if (typeof cell === "object") return this.prepare(cell.value);
      const child = draft.editedChild(cell);
      return child ? this.prepare(child.proxy) : this.#reference(draft, cell);
    });
    const cells = draft.isList
      ? draft.mapCells((cell) => (typeof cell === "object" ? cell.over : cell))
      : undefined;
    return { [SIGNATURE]: this.run.numberOf(draft), value, cells };
  }

  protected override standIn(standIn: StandIn): unknown {
    const slot = standIn instanceof Draft || standIn instanceof Token ? standIn.slot : standIn;
    if (!(slot instanceof Slot) || slot.scope !== this.run) return super.standIn(standIn);
    if (standIn instanceof Draft && standIn.dirty) return this.#edited(standIn);
    if (standIn instanceof Token) this.#carried.add(standIn);
    return this.#reference(slot.draft, slot.step);
  }

  protected override string(text: string): unknown {
    const token = this.run.tokenIn(text);
    if (!token) return text;
    if (token.text === text) return this.standIn(token);
    this.#embedded ??= token;
    return text;
  }

  protected override pending(value: Fields): unknown {
    const settled = this.settled.get(value);
    if (settled) return this.prepare(settled.value);
    this.waiting.add(value);
    return null;
  }
}
