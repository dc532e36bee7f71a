import { PolicyPack } from "propmark/policy";
import { policies } from "./policies";

new PolicyPack("databases", { policies });
