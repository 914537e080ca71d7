// Imports the job's files, as often as a clean state is needed.

import { readFileSync } from "node:fs";
import { createRequire, registerHooks, stripTypeScriptTypes } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { types } from "node:util";

export const WORK = "/tmp/work/";
const HOOK = "compile-typescript.mjs";
const STATELESS = /^\.\.?\/|^(node:)?(assert|assert\/strict|test|util)$/;
const { cache } = createRequire(WORK);
const sources = new Map();
const globals = Reflect.ownKeys(globalThis).length;
let copy = 0;
let importsState = false;
let standIns = {};

const isOwn = (url) => url?.startsWith(`file://${WORK}`);
const required = () => Object.keys(cache).filter((path) => path.startsWith(WORK));

registerHooks({
  resolve(specifier, context, next) {
    if (!isOwn(context.parentURL)) return next(specifier, context);
    importsState ||= !STATELESS.test(specifier);
    if (Object.hasOwn(standIns, specifier)) return { url: standIns[specifier], shortCircuit: true };
    const found = next(specifier, context);
    const again = copy && isOwn(found.url) && ![...context.conditions].includes("require");
    return again ? { ...found, url: `${found.url}?copy=${copy}` } : found;
  },
  load(url, context, next) {
    const [file] = url.split("?");
    if (!isOwn(file) || !file.endsWith(".ts")) return next(url, context);
    return { format: "module", source: sourceOf(fileURLToPath(file)), shortCircuit: true };
  },
});

// The text that runs. Stripping types moves nothing, and the compiler adds a source map.
export function sourceOf(path) {
  if (!sources.has(path)) {
    const text = readFileSync(path, "utf8").replace(/^\ufeff/, " ");
    const sourceUrl = pathToFileURL(path).href;
    sources.set(path, /\.[cm]?ts$/.test(path) ? stripTypeScriptTypes(text, { sourceUrl }) : text);
  }
  return sources.get(path);
}

// Files that need more than their types stripped come with a hook, as they would for `node --import`.
export async function loadCompiler(job) {
  if (!job.paths.includes(HOOK)) return;
  process.env.COMPILED_TYPESCRIPT = import.meta.dirname;
  await import(WORK + HOOK);
  // Now, so that no case is charged for it.
  for (const path of job.paths.filter((one) => /(?<!\.d)\.m?ts$/.test(one))) {
    try {
      sourceOf(WORK + path);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error; // that matters only if the file is imported
    }
  }
  importsState = false;
}

export function importFirst(name, replacements = {}) {
  standIns = replacements;
  return import(pathToFileURL(WORK + name));
}

export function importAgain(name) {
  for (const path of required()) delete cache[path];
  return import(`${pathToFileURL(WORK + name)}?copy=${++copy}`);
}

// An ES module that came through `require` stays for as long as the process does.
export const renewable = () => !required().some((path) => types.isModuleNamespaceObject(cache[path].exports));

// Whether importing the files again is as good as a new process.
export const stateless = () => !importsState && renewable() && Reflect.ownKeys(globalThis).length === globals;
