// Pulumi's wire spellings, written out here so that the tests do not take them from the code under test.
const SIG = "4dabf18193072939515e22adb298388d";
const envelope = (signature) => (fields) => ({ [SIG]: signature, ...fields });

module.exports = {
  SIG,
  S: (value) => envelope("1b47061264138c4ac30d75fd1eb44270")({ value }),
  asset: envelope("c44067f5952c0a294b673a41bacd8c17"),
  archive: envelope("0def7320c3a5731c473e5ecbe6d01bc7"),
  reference: envelope("5cf8f73096256a8f31e491e813e4eb8e"),
  output: envelope("d0e6a833031e9bbcd3f4e8bde6ca49a4"),
  UNKNOWN: "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
  UNKNOWN_NUMBER: "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
};
