// The harness that runners/harness.py describes.

import { readSync, writeSync } from "node:fs";
import { describe } from "./errors.mjs";
import { loadCompiler } from "./modules.mjs";

const input = Number(process.env.RUNNER_IN);
const output = Number(process.env.RUNNER_OUT);
// Held from before the code runs, because it may replace any of them.
const [read, write, { stringify }, exit] = [readSync, writeSync, JSON, process.reallyExit];

function receive() {
  const chunks = [];
  while (chunks.at(-1)?.at(-1) !== 10) {
    const chunk = Buffer.allocUnsafe(1 << 12);
    chunks.push(chunk.subarray(0, read(input, chunk) || exit(0)));
  }
  return Buffer.concat(chunks).toString();
}

function send(message) {
  let data = Buffer.from(`${stringify(message)}\n`);
  while (data.length) data = data.subarray(write(output, data));
}

const job = JSON.parse(receive());
const { load, run } = await import(job.kind === "call" ? "./calls.mjs" : "./tests.mjs");
const reach = job.traced && (await import("./reach.mjs")).trace(job);
try {
  await loadCompiler(job);
  await load(job);
} catch (error) {
  const { message, detail } = describe(error);
  const name = /^Cannot find (?:package|module) '((?:@[^/']+\/)?[^./'][^/']*)/.exec(error?.message);
  send({ error: detail.startsWith(message) ? detail : `${message}\n${detail}`, package: name?.[1] });
  exit(0);
}
send({});
for (const [index, name] of job.cases.entries()) {
  receive();
  const started = process.cpuUsage();
  const { spent, ...result } = await run(job, name, index);
  const { user, system } = process.cpuUsage(started);
  send({ result: { cpu_seconds: (user + system) / 1e6, ...result }, seal: job.seals[index], spent });
}
if (reach) {
  receive();
  send(reach());
}
exit(0);
