import { ask } from "./claude.mjs";

// Only the failure itself is evidence: its status, its code and its own message.
const isRateLimit = ({ status, code, message }) =>
  [402, 429].includes(status) || ["rate_limit", "billing_error"].includes(code) || /API usage limits/.test(message);

console.log(JSON.stringify(await ask("Say hello.", isRateLimit)));
