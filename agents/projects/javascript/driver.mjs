// Runs only in the sandbox: runs a project's tests with `node --test`, whose reporter it is too.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";

const PAGE = 2500; // characters, as a call's value is bounded
const EVENTS = "/tmp/events";
const REPORT = "/tmp/report";

export function run(options) {
  const reporter = [`--test-reporter=${import.meta.filename}`, `--test-reporter-destination=${EVENTS}`];
  const started = Date.now();
  writeFileSync(EVENTS, "");
  const ended = spawnSync(process.execPath, ["--test-concurrency=1", ...reporter, ...options], {
    encoding: "utf8",
  });
  const report = {
    status: ended.status ?? -1,
    events: readFileSync(EVENTS, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line)),
    output: ended.stderr.slice(-3000),
    seconds: (Date.now() - started) / 1000,
  };
  writeFileSync(REPORT, deflateSync(JSON.stringify(report)).toString("base64"));
}

export function page(number) {
  return readFileSync(REPORT, "utf8").slice(number * PAGE, (number + 1) * PAGE);
}

export default async function* report(events) {
  const tidy = (text) => String(text).replaceAll("file://", "").replaceAll(`${process.cwd()}/`, "").toWellFormed();
  const line = (name, outcome, ...said) => `${JSON.stringify([tidy(name), outcome, said.map(tidy)])}\n`;
  const titles = [];
  let printed = "";
  for await (const { type, data } of events) {
    if (type === "test:stderr") printed = (printed + data.message).slice(-1200);
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if ((type !== "test:pass" && type !== "test:fail") || data.skip || data.todo) continue;
    const isFile = `/${data.file}`.endsWith(`/${data.name}`);
    const name = isFile ? data.file : [data.file, ...titles.slice(0, data.nesting), data.name].join("::");
    const error = data.details.error?.cause ?? data.details.error;
    if (type === "test:pass" && data.details.type !== "suite") yield line(name, "passed");
    if (type === "test:fail" && data.details.error?.failureType !== "subtestsFailed") {
      const detail = isFile ? printed : String(error?.stack ?? error).slice(0, 1200);
      yield line(name, "failed", (detail.match(/^\w*Error.*/m) ?? ["it failed"])[0].slice(0, 300), detail);
    }
    if (isFile) printed = "";
  }
  yield line("", "finished");
}
