const { diff } = require("propmark");

const SIGNS = { add: "+", delete: "-", update: "~" };

/** Each change of a diff as its sign and its path, then "!" if it replaces, and " drift" if it is drift. */
exports.changes = (...args) =>
  diff(...args).changes.map(
    (c) => SIGNS[c.kind] + c.path + (c.replace ? "!" : "") + (c.cause === "drift" ? " drift" : ""),
  );
