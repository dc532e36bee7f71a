const { jobs } = require("./jobs");

test("the jobs run inside Jest", () => expect(jobs((entry) => require(entry))).resolves.toBeUndefined());
