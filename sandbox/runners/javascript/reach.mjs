// Which lines ran, from V8's block coverage. V8 does not count an `else` that is not written.

import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { Session } from "node:inspector";
import { SourceMap } from "node:module";
import { fileURLToPath } from "node:url";
import { sourceOf, WORK } from "./modules.mjs";

const STRING_OR_COMMENT = /(["'])(?:\\.|(?!\1)[^\\\n])*\1|`(?:\\[^]|[^\\`])*`|\\.|(\/\/.*|\/\*[^]*?\*\/)/g;

// Starts to count, and gives the function that ends it.
export function trace(job) {
  const session = new Session();
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  // A script is tested in a process of its own, which leaves its counts here as it ends.
  const children = (process.env.NODE_V8_COVERAGE = mkdtempSync(`${import.meta.dirname}/reach-`));
  return () => {
    let scripts;
    session.post("Profiler.takePreciseCoverage", (_, taken) => (scripts = taken.result));
    scripts.push(...readdirSync(children).flatMap((name) => scriptsIn(`${children}/${name}`)));
    const copies = Map.groupBy(scripts, ({ url }) => (url.startsWith("file:///") ? fileURLToPath(url) : url));
    const reach = {};
    for (const name of job.paths) {
      const isTest = name === job.test_file && (job.kind === "test" || name !== job.code_file);
      if (isTest || !/\.[cm]?[jt]s$/.test(name)) continue;
      try {
        reach[name] = lines(sourceOf(WORK + name), copies.get(WORK + name) ?? []);
      } catch {
        // It does not parse, or is gone.
      }
    }
    return reach;
  };
}

function scriptsIn(path) {
  try {
    return JSON.parse(readFileSync(path, "utf8")).result.filter(({ url }) => url.includes(WORK));
  } catch {
    return []; // its process was ended while it wrote
  }
}

function lines(source, copies) {
  const covered = new Uint8Array(source.length);
  for (const { functions } of copies) {
    const here = new Uint8Array(source.length);
    // Outer ranges come first, and inner ones overrule them.
    for (const range of functions.flatMap(({ ranges }) => ranges)) {
      here.fill(range.count ? 1 : 0, range.startOffset, range.endOffset);
    }
    here.forEach((ran, at) => (covered[at] |= ran));
  }
  const code = source.replace(STRING_OR_COMMENT, (all, _, comment) => (comment ? all.replace(/./g, " ") : all));
  const origin = origins(source);
  const written = []; // the marks of each line as its author wrote it
  let start = 0;
  for (const [index, line] of code.split("\n").entries()) {
    if (/[^\s()[\]{};,]/.test(line)) {
      const marks = (written[origin(index, line.search(/\S/))] ??= new Set());
      for (const mark of line.matchAll(/[^\s)\]};,]/g)) marks.add(covered[start + mark.index]);
    }
    start += line.length + 1;
  }
  const found = { ran: [], missed: [], untaken: [] };
  written.forEach((marks, index) => {
    found[marks.has(1) ? "ran" : "missed"].push(index + 1);
    if (marks.size > 1) found.untaken.push(index + 1);
  });
  return found;
}

function origins(source) {
  const encoded = /\n\/\/# sourceMappingURL=data:application\/json;base64,(\S+)$/.exec(source)?.[1];
  const map = encoded && new SourceMap(JSON.parse(Buffer.from(encoded, "base64")));
  return (line, column) => (map ? map.findEntry(line, column).originalLine : line);
}
