// Preloaded into plugins, which would outlive a CLI or a test that was killed.
const startedBy = process.ppid;
setInterval(() => {
  if (process.ppid !== startedBy) process.exit(1);
}, 1000).unref();
