// Generated from lib/register.ts by `npm run build:types`.

export {};
