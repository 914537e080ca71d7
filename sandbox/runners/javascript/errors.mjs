// Values and errors as short text. Their own methods are untrusted.

import { unescape } from "node:querystring";
import { inspect } from "node:util";

export function show(value) {
  try {
    return inspect(value, { depth: 6, breakLength: Infinity, compact: true, maxStringLength: 2000 });
  } catch {
    return "<a value that cannot be shown>";
  }
}

const plain = (url) => unescape(url.replace(/\?copy=\d+/, ""));

export function describe(error) {
  if (!(error instanceof Error)) return { raised: typeof error, message: `Threw ${show(error)}`, detail: "" };
  const text = `${error.name}: ${error.message}`;
  const stack = String(error.stack);
  const frames = stack.split("\n").filter((line) => /^\s+at .*\/tmp\/work\//.test(line));
  const place = error.code?.endsWith?.("TYPESCRIPT_SYNTAX") ? [stack.split("\n\n")[0]] : [];
  const lines = [text.slice(0, 1500).trim(), ...place, ...new Set(frames.slice(0, 6))];
  const described = { message: text.split("\n")[0], detail: lines.join("\n").replace(/file:\/\/\S+/g, plain) };
  if (error.code !== "ERR_ASSERTION") return { ...described, raised: error.name };
  if (!/^(deep)?(strict)?equal$|^==$/i.test(error.operator)) return described;
  const [actual, expected] = [show(error.actual), show(error.expected)];
  return { ...described, actual, expected, message: `got ${actual}, expected ${expected}` };
}
