// Runs the wasm32 program that the argument names, and prints what it writes.
import { readFileSync } from "node:fs";

const pieces = [];
const write = (start, len) => {
  pieces.push(new Uint8Array(instance.exports.memory.buffer, start, len).slice());
};
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host: { write } });
try {
  instance.exports._start();
} finally {
  process.stdout.write(Buffer.concat(pieces));
}
