// The plugin's entry: `pulumi-resource-depot` runs this.

import { main } from "propmark/provider";
import { Depot, options } from "./provider";

void main(new Depot(), process.argv.slice(2), options);
