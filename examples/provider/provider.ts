import { align, presets, unmark } from "propmark";
import type { Json, Rules } from "propmark";
import type { MainOptions, Provider } from "propmark/provider";
import schema from "./schema.json";
import { Service } from "./service";

const repository: Rules = {
  name: { replace: true, compare: "case" },
  acl: { unordered: true },
};

export const options: MainOptions = {
  config: presets.registryAuth("registryAuth"),
  resources: { "depot:index:Repository": repository },
};

/** Nothing here marks a secret or compares two values: the schema and the rules do that. */
export class Depot implements Provider {
  version = "1.0.0";
  schema = JSON.stringify(schema);
  #service!: Service;

  configure(config: Record<string, Json>) {
    const [auth] = (config.registryAuth ?? []) as { password?: string }[];
    this.#service = new Service(process.env.DEPOT_FILE ?? "depot.json", auth?.password ?? "");
  }

  async create(_urn: string, inputs: unknown) {
    const { name, acl } = unmark(inputs).value as { name: string; acl: string[] };
    const stored = this.#service.put(name, acl);
    // The service sorted the ACL. In the user's order, `repository.acl[0]` is still what they wrote first.
    return { id: stored.name, outs: align(stored, inputs, repository) };
  }

  async read(id: string, _urn: string, state: unknown) {
    const stored = this.#service.get(id);
    if (!stored) return { id: "" };
    // With its inputs, a repository can be imported.
    return { id, props: align(stored, state, repository), inputs: { name: stored.name, acl: stored.acl } };
  }

  async update(_id: string, urn: string, _olds: unknown, news: unknown) {
    return this.create(urn, news);
  }

  async delete(id: string) {
    this.#service.delete(id);
  }
}
