/** What a run did to each resource but the stack: `{ name: "op" }`, or `{ name: "op path:kind ..." }`. */
function steps({ events, error }) {
  expect(error).toBeUndefined();
  const all = events.map((event) => event.resourcePreEvent?.metadata).filter(Boolean);
  const done = all.filter(({ op }) => ["create", "update", "replace", "delete", "import"].includes(op));
  const detail = (step) =>
    Object.entries(step.detailedDiff ?? {}).map(([path, it]) => `${path}:${it.diffKind}`);
  return Object.fromEntries(
    done
      .filter(({ type }) => type !== "pulumi:pulumi:Stack")
      .map((step) => [step.urn.split("::").at(-1), [step.op, ...detail(step)].join(" ")]),
  );
}

module.exports = { steps };
