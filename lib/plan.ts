import type { NativeOptions } from "../native/binding";
import { PropmarkError, check, checkOptions } from "./errors";
import { core, native } from "./native";
import { DOCUMENT_OPTIONS, nativeOptions, warn } from "./plan/options";
import type { DocumentOptions } from "./plan/options";
import { renderPlan } from "./plan/review";
import { compile } from "./rules";
import type { Rules } from "./rules";
import { Schema, bytesOf, handleOf } from "./schema";
import type { Value } from "./value";
import { decode, encode } from "./wire";

export { Schema };
export type { Config, DocumentOptions } from "./plan/options";
export { reviewPlans } from "./plan/review";
export type { Gate, PlanInput, Review, ReviewOptions, ReviewReport, ReviewedChange } from "./plan/review";
export * from "./plan/scrub";

export interface RenderOptions {
  /** `"text"` unless given. */
  format?: "text" | "markdown";
  /** Colours text. Unless given: if standard output is a terminal and `NO_COLOR` is not set. */
  color?: boolean;
  /** The most characters to print. The totals stay, destroys come first, and a note says what was left out. */
  maxLength?: number;
}

/** What a plan does to one resource. */
export interface ResourceChange {
  /** As in the plan, so that `applied` finds it: a secret that is used as an instance key stands in it. */
  readonly address: string;
  readonly type: string;
  /** The key of an object left over from a failed replacement. It shares its address with the current one. */
  readonly deposed?: string;
  /** As Terraform spells them: `["no-op"]`, `["update"]`, `["delete", "create"]` and so on. */
  readonly actions: readonly string[];
  /** With its secrets and their copies marked. Null if the resource does not exist yet. */
  readonly before: Value;
  /** Also with its unknowns. Null if the resource is to go. */
  readonly after: Value;
  /** The paths that force replacement. */
  readonly replacePaths: readonly string[];
}

/** One resource, from a provider's own values. */
export interface PlannedResource {
  address: string;
  type: string;
  /** Null or absent for a resource to create. */
  before?: unknown;
  /** Null or absent for a resource to destroy. */
  after?: unknown;
  /** They decide what is a change, what forces replacement and what else is secret. */
  rules?: Rules;
  /** Adds its marks to both sides, and its rules to the others. */
  schema?: Schema;
}

const EMPTY = '{"format_version":"1.2","planned_values":{"root_module":{}},"resource_changes":[]}\n';

function read<T extends { warnings: string[] }>(
  work: (bytes: Uint8Array, options: NativeOptions) => T,
  text: unknown,
  options: DocumentOptions,
): T {
  checkOptions(options, DOCUMENT_OPTIONS);
  const outcome = core(() => work(bytesOf(text, "the document"), nativeOptions(options)));
  warn(options, outcome.warnings);
  return outcome;
}

function changesIn(stored: Uint8Array): ResourceChange[] {
  return decode(core(() => native.planChanges(stored, nativeOptions({})))) as unknown as ResourceChange[];
}

/** A plan's text and what is known of it. It is kept apart, so that printing a `Plan` shows none of it. */
class Contents {
  /** Plans of one resource each, joined to the rest only when the whole is needed. */
  #added: string[] = [];
  #stored: Buffer;
  #changes?: ResourceChange[];
  #current?: Map<string, ResourceChange>;
  #embedded?: Schema;
  readonly schemas = new Map<string, Schema>();

  constructor(stored: Buffer) {
    this.#stored = stored;
  }

  get stored(): Buffer {
    if (this.#added.length > 0)
      this.#stored = core(() => native.joinPlans(this.#stored, this.#added.splice(0)));
    return this.#stored;
  }

  get changes(): ResourceChange[] {
    return (this.#changes ??= changesIn(this.stored));
  }

  get current(): Map<string, ResourceChange> {
    return (this.#current ??= new Map(this.changes.filter((c) => !c.deposed).map((c) => [c.address, c])));
  }

  add(built: string): void {
    for (const change of changesIn(Buffer.from(built))) {
      check(!this.current.has(change.address), "the plan already has a change for this address");
      this.current.set(change.address, change);
    }
    // The new change may have secrets of which the others hold copies.
    this.#changes = undefined;
    this.#added.push(built);
  }

  schemaFor(address: string): Schema {
    return (
      this.schemas.get(address) ??
      (this.#embedded ??= Schema.fromTerraform(core(() => native.planSchemas(this.#stored))))
    );
  }
}

const contents = new WeakMap<Plan, Contents>();

function contentsOf(plan: Plan): Contents {
  const found = contents.get(plan);
  check(found !== undefined, "a plan must come from Plan.parse or Plan.empty");
  return found;
}

function holding(plan: Plan, stored: Buffer): Plan {
  contents.set(plan, new Contents(stored));
  return plan;
}

/** A Terraform or OpenTofu plan, or one built from a provider's own values. */
export class Plan {
  private constructor() {}

  /** Reads the output of `show -json`, or what `serialize` gave. */
  static parse(text: string | Uint8Array, options: DocumentOptions = {}): Plan {
    return holding(new Plan(), read(native.storePlan, text, options).bytes);
  }

  /** A plan with no changes, to `add` to. */
  static empty(): Plan {
    return holding(new Plan(), Buffer.from(EMPTY));
  }

  /** Each resource's change, no-ops included. */
  get changes(): readonly ResourceChange[] {
    return contentsOf(this).changes;
  }

  /** Works out what happens to a resource and adds that to this plan. Returns this plan. */
  add(resource: PlannedResource): this {
    checkOptions(resource, ["address", "type", "before", "after", "rules", "schema"]);
    const { address, type, before, after, rules, schema } = resource;
    check(typeof address === "string" && address !== "", "the address must be a string");
    check(typeof type === "string" && type !== "", "the type must be a string");
    const handle = schema === undefined ? schema : handleOf(schema);
    const [old, planned, compiled] = [encode(before), encode(after), compile(rules)];
    contentsOf(this).add(core(() => native.buildPlan(address, type, old, planned, compiled, handle)));
    if (schema) contentsOf(this).schemas.set(address, schema);
    return this;
  }

  /** What applying a change gave, with the planned marks on it, and the schema's on what was unknown. */
  applied(address: string, result: unknown): Value {
    const change = contentsOf(this).current.get(address);
    if (!change) throw new PropmarkError("INVALID_ARGUMENT", "the plan has no change for this address");
    const schema = contentsOf(this).schemaFor(address);
    const options = { kind: change.actions[0] === "read" ? "data" : "resource" } as const;
    const marked = schema.has(change.type, options) ? schema.mark(change.type, result, options) : result;
    return decode(core(() => native.applied(encode(change), encode(marked))));
  }

  /** A plan that is safe to share, and renders the same. */
  redact(): Plan {
    return holding(
      new Plan(),
      core(() => native.redactDocument(contentsOf(this).stored, nativeOptions({}))).bytes,
    );
  }

  /** Prints the plan without its secrets and their copies. */
  render(options: RenderOptions = {}): string {
    checkOptions(options, ["format", "color", "maxLength"]);
    return renderPlan(contentsOf(this).stored, nativeOptions({}), options);
  }

  /** Terraform's JSON plan, with the schemas of its types. Unless it was redacted, its secrets are in the clear. */
  serialize(): string {
    return contentsOf(this).stored.toString();
  }
}

/** Raw state with the schema's marks added to `sensitive_attributes`. Its secrets stay in the clear. */
export function markState(
  text: string | Uint8Array,
  schema: Schema,
  options: Pick<DocumentOptions, "onWarning"> = {},
): string {
  checkOptions(options, ["onWarning"]);
  handleOf(schema);
  return read(native.markDocument, text, { ...options, schema }).bytes.toString();
}

/** A plan, state in either form or a Pulumi stack export, without its secrets and their copies. */
export function redactDocument(text: string | Uint8Array, options: DocumentOptions = {}): string {
  return read(native.redactDocument, text, options).bytes.toString();
}

/** A place where a secret stands under none of its document's marks. No member holds a secret. */
export interface Leak {
  /** Which document it is in, counting from 1, if the text holds several in a row. */
  readonly document?: number;
  readonly path: string;
  /** Of the resource that it is in. */
  readonly address: string | null;
  /** The path of the secret that it is a copy of; its own path if it is no copy of another. */
  readonly source: string;
  /** `"plain"`, or its encodings from the outside in, such as `"base64, gzip"`. */
  readonly form: string;
}

/** The leaks in such a document, each with where it came from and in what form. */
export function explainLeaks(text: string | Uint8Array, options: DocumentOptions = {}): Leak[] {
  const found = read(
    (bytes, all) => native.findLeaks(bytes, all, { format: "json", color: false }),
    text,
    options,
  );
  return (JSON.parse(found.text) as { leaks: Leak[] }).leaks;
}

/** The paths in such a document at which a secret stands under none of its marks. They hold no secret. */
export function findLeaks(text: string | Uint8Array, options: DocumentOptions = {}): string[] {
  return explainLeaks(text, options).map((leak) => leak.path);
}
