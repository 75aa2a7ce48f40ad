import { ask } from "./claude.mjs";

// The bug: on a subscription, a healthy run prints a `rate_limit_event` too, so this is true of any failure after it.
const isRateLimit = ({ stdout }) => stdout.includes("rate_limit");

console.log(JSON.stringify(await ask("Say hello.", isRateLimit)));
