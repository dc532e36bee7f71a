export { providerDiff } from "./provider/diff";
export type { ProviderDiffOptions, ProviderDiffResult } from "./provider/diff";
export { main } from "./provider/main";
export type { MainOptions, Provider } from "./provider/main";
