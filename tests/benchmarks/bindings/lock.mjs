// Prints the median nanoseconds of acquire and release through libgjc and through proper-lockfile, and its name.
import console from "node:console";
import { writeFileSync } from "node:fs";
import { hrtime } from "node:process";
import lockfile from "proper-lockfile";
import { acquire } from "../../../examples/node/gjc.mjs";

writeFileSync("peer", "");
const uses = [async () => (await acquire("ours.lock")).release(), async () => (await lockfile.lock("peer"))()];
const times = [[], []];
for (let round = 0; round < 41; round++) {
  for (const [index, use] of uses.entries()) {
    const start = hrtime.bigint();
    for (let i = 0; i < 200; i++) await use();
    times[index].push(Number(hrtime.bigint() - start) / 200);
  }
}
console.log(...times.map((list) => list.sort((a, b) => a - b)[20]), "proper-lockfile");
