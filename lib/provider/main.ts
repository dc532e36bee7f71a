import type { provider as sdk } from "@pulumi/pulumi";
import { check, checkOptions } from "../errors";
import { isObject } from "../envelope";
import type { Rules } from "../rules";
import type { Schema } from "../schema";
import type { Json } from "../value";
import { Core } from "./core";
import { guarded } from "./guarded";
import { serve } from "./serve";

/** A provider as `pulumi.provider.main` takes it. What it returns may hold `Secret`s and `unknown`. */
export interface Provider extends sdk.Provider {
  /**
   * Gets the provider's configuration before any resource is touched: plain values, with JSON-encoded
   * settings unfolded, and with the newest credentials that the engine has shown.
   */
  configure?(config: { [key: string]: Json }): void | Promise<void>;
}

export interface MainOptions {
  /** The package's schema, or its JSON text. Unless given: the provider's own `schema` or `getSchema()`. */
  schema?: Schema | string | Uint8Array;
  /** Rules for the provider's configuration. */
  config?: Rules;
  /** Rules by resource type. */
  resources?: { readonly [type: string]: Rules };
  /**
   * What `DiffConfig` answers when only ignored configuration changed. With `"same"`, the default,
   * `up --refresh` can use a stale credential. `"update"` updates the provider in place, never replacing it.
   */
  onIgnoredConfig?: "same" | "update";
}

/**
 * Stands in for `pulumi.provider.main`. It adds `CheckConfig`, `DiffConfig`, `configure` and a detailed
 * `Diff`, marks the secrets in what the provider returns, and takes them out of what it throws.
 */
export async function main(provider: Provider, args: string[], options: MainOptions = {}): Promise<void> {
  check(isObject(provider), "the provider must be an object");
  check(Array.isArray(args), "args must be a list, such as process.argv.slice(2)");
  checkOptions(options, ["schema", "config", "resources", "onIgnoredConfig"]);
  const { onIgnoredConfig = "same" } = options;
  check(["same", "update"].includes(onIgnoredConfig), 'onIgnoredConfig must be "same" or "update"');
  const core = new Core(provider, options);
  await serve(guarded(provider, core), args, core);
}
