// A stand-in for a registry's API, kept in a JSON file: `{ "token": "...", "repositories": {} }`.
// Like many real ones, it takes a token to write, lowers names, sorts ACLs and generates keys.

import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";

export interface Repository {
  name: string;
  acl: string[];
  deployKey: string;
}

type Repositories = Record<string, Repository | undefined>;

export class Service {
  constructor(
    private readonly file: string,
    private readonly token: string,
  ) {}

  get(id: string): Repository | undefined {
    return this.load().repositories[id];
  }

  put(name: string, acl: string[]): Repository {
    const id = name.toLowerCase();
    return this.write((all) => {
      const deployKey = all[id]?.deployKey ?? `key-${randomBytes(12).toString("hex")}`;
      return (all[id] = { name: id, acl: [...acl].sort(), deployKey });
    });
  }

  delete(id: string): void {
    this.write((all) => delete all[id]);
  }

  private load(): { token: string; repositories: Repositories } {
    return JSON.parse(readFileSync(this.file, "utf8"));
  }

  private write<T>(handle: (all: Repositories) => T): T {
    const data = this.load();
    if (this.token !== data.token) throw new Error(`401: the token ${this.token} has expired`);
    const response = handle(data.repositories);
    writeFileSync(this.file, JSON.stringify(data));
    return response;
  }
}
