module.exports = {
  testMatch: ["<rootDir>/__tests__/**/*.test.js", "<rootDir>/examples/**/*.test.ts"],
  transform: { "\\.ts$": "@swc/jest" },
  modulePathIgnorePatterns: ["<rootDir>/target", "<rootDir>/fuzz", "<rootDir>/\\.tools"],
  globalSetup: "<rootDir>/__tests__/support/install-tools.js",
  testTimeout: 120_000,
};
