// Runs in the sandbox, and gives the compiler's errors in the form that a `Checker` describes.

import { createRequire } from "node:module";
import { relative } from "node:path";

const ts = createRequire(import.meta.url)("typescript");
const FIXED = { noEmit: true, skipLibCheck: true, types: [], allowImportingTsExtensions: true, moduleDetection: "force" };
const USUAL = { target: "esnext", module: "preserve", moduleResolution: "bundler", esModuleInterop: true };
// The sandbox has no declarations for Node.js or for packages, which is no fault of the code.
const UNDECLARED = [2307, 2580, 2581, 2582, 2591, 2592, 2593, 2688, 2792, 2867, 2868, 7016];
const OF_NODE = /'(__dirname|__filename|global|exports|(set|clear)Immediate|NodeJS|ImportMeta|ErrorConstructor)'/;
const UNKNOWN_NAME = [2304, 2503, 2552];
const parsed = new Map();

function errors(paths, settings) {
  const { options } = ts.convertCompilerOptionsFromJson({ ...USUAL, ...settings, ...FIXED }, ".");
  const host = ts.createCompilerHost(options);
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors;
  const parse = host.getSourceFile;
  host.getSourceFile = (name, ...rest) => {
    if (!name.includes("/typescript/lib/")) return parse(name, ...rest);
    return parsed.get(name) ?? parsed.set(name, parse(name, ...rest)).get(name);
  };
  const program = ts.createProgram(paths, options, host);
  const files = paths.map((path) => program.getSourceFile(path));
  return files
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)])
    .map(({ file, start, code, messageText }) => ({
      path: relative(".", file.fileName),
      line: file.getLineAndCharacterOfPosition(start).line + 1,
      code,
      message: ts.flattenDiagnosticMessageText(messageText, " ").replace(/\s+/g, " ").slice(0, 250),
    }));
}

export function check(paths, skipped, count) {
  const own = ts.readConfigFile("tsconfig.json", ts.sys.readFile).config?.compilerOptions;
  // Their way of resolving modules is for their project, which is not here.
  const found = errors(paths, own ? { strict: false, ...own, ...USUAL } : { strict: true });
  const lax = found.length ? errors(paths, { strict: false }) : [];
  const undeclared = ({ code, message }) => UNDECLARED.includes(code) || OF_NODE.test(message);
  const untyped = found.some(undeclared); // then values are `any`, and strict errors may follow from that

  function level({ path, line, code, message }) {
    const always = lax.some((other) => other.path === path && other.line === line && other.code === code);
    if (untyped && (!always || /\bunknown\b/.test(message))) return "note";
    return always && !UNKNOWN_NAME.includes(code) ? "error" : "strict";
  }

  const page = found.filter((one) => !undeclared(one)).slice(skipped, skipped + count);
  return page.map((one) => `${one.path}:${one.line}:1: ${level(one)}: ${one.message} [TS${one.code}]\n`).join("");
}
