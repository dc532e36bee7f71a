import { isObject, secretEnvelope, standInOf } from "../envelope";
import type { Fields, Step } from "../envelope";
import { PropmarkError } from "../errors";
import { native } from "../native";
import { encodeUnread } from "../wire";
import { withDraftClone } from "./clone";
import { Draft } from "./draft";
import type { Slot } from "./draft";
import { Outcome, awaited } from "./outcome";
import { Scope } from "./scope";
import type { Dialect, Reading } from "./scope";
import type { Source } from "./source";
import { Token } from "./token";

export interface Mode {
  strict: boolean;
  /** The value is a resource's properties, and an edit that returns nothing changes nothing. */
  properties: boolean;
}

/** One run of a remediation, which notes each secret and each unknown that it reads. */
export class Remediation extends Scope {
  readonly tokens = new Map<string, Token>();
  #nonce = "";
  #numbers = new Map<Draft, number>();
  #origins: [number, Step][] = [];
  #reads = new Map<Draft | undefined, Map<Step, Set<Reading>>>();
  #added = new Map<unknown, Set<string | undefined>>();
  #draft: unknown;
  #early: string | undefined;

  constructor(
    source: Source,
    dialect: Dialect,
    private readonly mode: Mode,
  ) {
    super(source, dialect);
  }

  /** Runs the edit on a draft of a part. Gives the marked result's part, or nothing if it returned nothing. */
  async run(part: number, edit: (draft: unknown) => unknown): Promise<number | undefined> {
    const draft = (this.#draft = this.root(part));
    let returned: unknown;
    try {
      returned = await withDraftClone(() => edit(draft));
    } catch (error) {
      this.#learnAdded();
      // A token is not what the policy expected, so the failure may well come from it.
      throw this.#suspect()?.needed() ?? error;
    }
    // `false` comes from `condition && { ...props }`.
    if (this.mode.properties && (returned ?? false) === false) {
      const [unused] = this.tokens.values();
      if (unused) throw unused.needed();
      return undefined;
    }
    const result = await this.#write(returned === undefined ? draft : returned);
    const reads = [...this.#reads].flatMap(([owner, steps]) =>
      [...steps].flatMap(([step, ways]) => [...ways].map((how) => [this.numberOf(owner), step, how])),
    );
    const pairs = [...this.#added].flatMap(([value, keys]) => [...keys].map((key) => [key, value]));
    const added = pairs.length > 0 ? new Outcome(this).encode(pairs) : "[]";
    const rest = JSON.stringify({ reads, origins: this.#origins }).slice(1);
    const early = this.#early === undefined ? "" : `"early":${this.#early},`;
    const outcome = `{"result":${result},"added":${added},${early}${rest}`;
    return this.source.change((session) =>
      session.settle(part, outcome, this.mode.strict, this.mode.properties),
    );
  }

  async #write(value: unknown): Promise<string> {
    const settled = new Map<Fields, { value: unknown }>();
    for (let round = 0; round < native.MAX_DEPTH; round++) {
      const outcome = new Outcome(this, settled);
      const text = outcome.encode(value);
      if (outcome.waiting.size === 0) {
        const token = outcome.needed(text);
        if (token) throw token.needed();
        return text;
      }
      await Promise.all([...outcome.waiting].map(async (one) => settled.set(one, await awaited(one))));
    }
    throw new PropmarkError("LIMIT_EXCEEDED", "the result is past a limit: its promises never end");
  }

  #suspect(): Token | undefined {
    return [...this.tokens.values()].findLast((token) => !token.inBulk || token.stringified);
  }

  #learnAdded(): void {
    // The core knows the secrets of a draft that was not written to, and `notApplicable` comes this way too.
    const draft = isObject(this.#draft) ? standInOf(this.#draft) : undefined;
    const edited = draft instanceof Draft && draft.dirty ? [this.#draft] : [];
    for (const secret of [...edited, ...[...this.#added.keys()].map(secretEnvelope)]) {
      try {
        this.source.use((session) => session.learn(encodeUnread(secret)));
      } catch {
        // It is not data, so it has no copies.
      }
    }
  }

  numberOf(draft: Draft | undefined): number {
    if (!draft) return 0;
    let number = this.#numbers.get(draft);
    if (number === undefined) {
      number = this.#origins.push([this.numberOf(draft.slot.draft), draft.slot.step]);
      this.#numbers.set(draft, number);
    }
    return number;
  }

  /** The token whose JSON stands in a text. */
  tokenIn(text: string): Token | undefined {
    const start = this.tokens.size === 0 ? -1 : text.indexOf(this.#nonce);
    return start < 0 ? undefined : this.tokens.get(text.slice(start, text.indexOf(";", start) + 1));
  }

  #beforeReading(): void {
    if (this.mode.strict && this.#early === undefined) this.#early = new Outcome(this).encode(this.#draft);
  }

  override readSecret(draft: Draft | undefined, step: Step, how: Reading): void {
    this.#beforeReading();
    const steps = this.#reads.get(draft) ?? new Map<Step, Set<Reading>>();
    this.#reads.set(draft, steps.set(step, (steps.get(step) ?? new Set<Reading>()).add(how)));
  }

  override readAdded(value: unknown, key: string | undefined): void {
    this.#beforeReading();
    this.#added.set(value, (this.#added.get(value) ?? new Set<string | undefined>()).add(key));
  }

  override readUnknown(slot: Slot, sentinel: string, how: Reading): unknown {
    this.#nonce ||= `unknown:${crypto.randomUUID()}:`;
    const token = new Token(slot, sentinel, `${this.#nonce}${this.tokens.size};`, how !== "name");
    this.tokens.set(token.text, token);
    return token.proxy;
  }
}
