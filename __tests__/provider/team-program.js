require("./typescript");
const { Team } = require("../../examples/dynamic-provider");

module.exports = (inputs) => void new Team("team", inputs);
