// Runs one call over the exports of the code file.

import { createRequire } from "node:module";
import { isDeepStrictEqual, types } from "node:util";
import { describe, show } from "./errors.mjs";
import { importAgain, importFirst, renewable, WORK } from "./modules.mjs";
import { compile } from "./syntax.mjs";

const MOST_ITEMS = 10_000; // taken from an iterator, which may be endless
const DEEPEST = 1000;
const CHEAP_IMPORT = 10_000; // microseconds of CPU; a costlier module is shared between calls
let exported;
let costlyImports = 0;

export async function load(job) {
  exported = await importFirst(job.code_file);
}

export async function run(job, source, index) {
  let evaluate, outermost, started;
  try {
    evaluate = compile(source, /\.[cm]?ts$/.test(job.code_file));
  } catch (error) {
    return { status: "not_run", shown: describe(error).message };
  }
  const ready = () => (started = process.cpuUsage());
  const spy = (...given) => {
    outermost = { given, before: neutral(given) };
    ready();
    return given;
  };
  let result;
  try {
    process.chdir(WORK);
    if (index && costlyImports < 3) {
      const before = process.cpuUsage();
      exported = await importAgain(job.code_file);
      costlyImports = process.cpuUsage(before).user > CHEAP_IMPORT ? costlyImports + 1 : 0;
    }
    const value = await drained(await evaluate(scope(job), ready, spy));
    const { user, system } = process.cpuUsage(started);
    result = { status: "returned", value: neutral(value), shown: show(value), cpu_seconds: (user + system) / 1e6 };
    const after = neutral(outermost?.given);
    if (outermost && !isDeepStrictEqual(after, outermost.before)) result.arguments = after;
  } catch (error) {
    const { raised = "AssertionError" } = describe(error);
    result = { status: "raised", raised, shown: error instanceof Error ? error.message : show(error) };
  }
  return { ...result, spent: !job.traced && !renewable() };
}

// Node cannot always tell the names that a CommonJS file exports, but they are all on its default.
function scope(job) {
  const main = exported.default;
  const named = typeof main === "function" && { [main.name]: main };
  const members = Object(main) === main && main;
  return { __proto__: null, require: createRequire(WORK + job.code_file), ...named, ...members, ...exported };
}

async function drained(value) {
  const iterable = value?.[Symbol.iterator] ?? value?.[Symbol.asyncIterator];
  if (!iterable || typeof value.next !== "function") return value;
  const items = [];
  for await (const item of value) if (items.push(item) === MOST_ITEMS) break;
  return items;
}

function neutral(value, path = []) {
  if (value === undefined || value === null) return null;
  if (typeof value === "number" && !Number.isFinite(value)) {
    return { float: Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf" };
  }
  if (typeof value === "bigint") {
    const digits = String(value);
    return digits.length < 3000 ? JSON.rawJSON(digits) : { object: digits };
  }
  if (typeof value === "function" || typeof value === "symbol") return { opaque: typeof value };
  if (typeof value !== "object") return value;
  if (types.isDate(value)) return { datetime: value.toJSON()?.replace(/\.?0*Z$/, "Z") ?? "invalid" };
  if (path.includes(value)) return { object: `cycle of ${path.length - path.indexOf(value)}` };
  if (path.length > DEEPEST) return { opaque: "too deep" };
  const inside = [...path, value];
  const all = (items) => Array.from(items, (item) => neutral(item, inside));
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return all(value);
  if (value instanceof Set) return { set: all(value) };
  if (value instanceof Map) return { map: Array.from(value, all) };
  const entries = Object.entries(value);
  if ([null, Object.prototype].includes(Object.getPrototypeOf(value))) return { map: entries.map(all) };
  const fields = entries.filter(([key]) => !key.startsWith("_"));
  if (fields.length) return { object: Object.fromEntries(fields.map(all)) };
  if (value.toString !== Object.prototype.toString) return { object: String(value) };
  return { opaque: String(value.constructor?.name || value[Symbol.toStringTag] || "Object") };
}
