import { check } from "./errors";

/** Checks the options that all renderers have. Colour is for a terminal, unless `NO_COLOR` is set. */
export function printing(options: { format?: string; color?: boolean }): {
  markdown: boolean;
  color: boolean;
} {
  const { format = "text" } = options;
  const { color = process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb" } =
    options;
  check(format === "text" || format === "markdown", 'the format must be "text" or "markdown"');
  check(typeof color === "boolean", "color must be a boolean");
  return { markdown: format === "markdown", color };
}
