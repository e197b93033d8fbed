// Times pi's own search for skills and its reading of them, in the working directory. Prints the median in
// nanoseconds, and the number of skills.
import { homedir } from "node:os";
import { pathToFileURL } from "node:url";

const pi = await import(pathToFileURL(`${process.env.GJC_PI_PACKAGE}/dist/index.js`));
const cwd = process.cwd();
const agentDir = `${homedir()}/.pi/agent`;

async function load() {
  const settingsManager = pi.SettingsManager.create(cwd, agentDir);
  const found = await new pi.DefaultPackageManager({ cwd, agentDir, settingsManager }).resolve();
  const skillPaths = found.skills.filter((each) => each.enabled).map((each) => each.path);
  return pi.loadSkills({ cwd, agentDir, skillPaths, includeDefaults: false }).skills.length;
}

const times = [];
let count = 0;
for (let round = 0; round < 10; round++) {
  const start = process.hrtime.bigint();
  count = await load();
  times.push(Number(process.hrtime.bigint() - start));
}
console.log(times.slice(3).sort((a, b) => a - b)[3], count);
