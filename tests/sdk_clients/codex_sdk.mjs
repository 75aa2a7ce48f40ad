// Uses the unchanged Node Codex SDK on the binary given, and prints what the SDK made of it as JSON.
const [turns, binary] = process.argv.slice(2);
const { Codex } = await import(`${process.env.SDK_FOLDER}/node_modules/@openai/codex-sdk/dist/index.js`);

const schema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"], additionalProperties: false };
const thread = new Codex({ codexPathOverride: binary }).startThread({ skipGitRepoCheck: true });
const seen = [];
try {
  for (let turn = 1; turn <= Number(turns); turn++) {
    const result = await thread.run(`Turn ${turn}.`, turn === 2 ? { outputSchema: schema } : {});
    seen.push({ thread: thread.id, ...result });
  }
} catch (error) {
  seen.push({ message: error.message });
}
console.log(JSON.stringify(seen));
