// The core's side of one provider, with the schema that it may have to wait for.

import type { NativeProvider } from "../../native/binding";
import { core, native } from "../native";
import { Schema, handleOf } from "../schema";
import { encode } from "../wire";
import type { MainOptions, Provider } from "./main";

/** Without these, a provider's own schema is a placeholder such as `{}`. */
const DESCRIBES = /"(resources|functions|config|provider)"\s*:/;

export class Core {
  /** The old inputs in the Read that is starting, which the stock server does not pass on. */
  readInputs: unknown;
  readonly #native: NativeProvider;
  readonly #provider: Provider;
  /** The schema comes from `getSchema()`, which may be slow, and may change with `parameterize`. */
  readonly #asks: boolean;
  #ready: Promise<void> | undefined;

  constructor(provider: Provider, { schema, config, resources, onIgnoredConfig }: MainOptions) {
    this.#provider = provider;
    this.#native = core(
      () => new native.NativeProvider(encode(config), encode(resources), onIgnoredConfig === "update"),
    );
    this.#asks = schema === undefined && !provider.schema && provider.getSchema !== undefined;
    if (schema === undefined) this.#adopt(provider.schema);
    else
      this.#set(
        typeof schema === "string" || ArrayBuffer.isView(schema) ? Schema.fromPulumi(schema) : schema,
      );
  }

  /** Calls the core, once the schema is there. */
  async use<T>(call: (provider: NativeProvider) => T): Promise<T> {
    if (this.#asks) await (this.#ready ??= this.#ask());
    return core(() => call(this.#native));
  }

  /** The provider now serves another package. */
  parameterized(): void {
    this.#ready = undefined;
  }

  async #ask(): Promise<void> {
    this.#adopt(await this.#provider.getSchema?.());
  }

  #adopt(text: string | undefined): void {
    if (text !== undefined && DESCRIBES.test(text)) this.#set(Schema.fromPulumi(text));
  }

  #set(schema: Schema): void {
    const complete = !this.#provider.parameterizeArgs && !this.#provider.parameterizeValue;
    core(() => this.#native.setSchema(handleOf(schema), complete));
  }
}
