const { Team } = require("../../../examples/bin/dynamic-provider");

module.exports = (inputs) => void new Team("team", inputs);
