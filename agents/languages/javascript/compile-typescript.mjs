// Node.js only strips types. With `node --import` and this file, the compiler translates each TypeScript
// file as it loads, so that enums, namespaces, parameter properties and TypeScript's imports work too.

import { hash } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import module from "node:module";
import { tmpdir } from "node:os";
import { fileURLToPath } from "node:url";

// The compiler is slow to load, so the processes that this one starts share what it has compiled.
if (!process.env.COMPILED_TYPESCRIPT) {
  const folder = (process.env.COMPILED_TYPESCRIPT = mkdtempSync(`${tmpdir()}/typescript-`));
  process.on("exit", () => rmSync(folder, { recursive: true }));
}
process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --import ${import.meta.url}`;

function compile(text, { sourceUrl = "file:///code.ts" } = {}) {
  const kept = `${process.env.COMPILED_TYPESCRIPT}/${hash("sha1", sourceUrl + text)}`;
  if (existsSync(kept)) return readFileSync(kept, "utf8");
  const ts = module.createRequire(import.meta.url)("typescript");
  const fileName = fileURLToPath(sourceUrl);
  const compilerOptions = { target: "es2022", module: "esnext", inlineSourceMap: true };
  const { outputText, diagnostics } = ts.transpileModule(text, { fileName, compilerOptions, reportDiagnostics: true });
  for (const { file, start, messageText } of diagnostics) {
    const line = file.getLineAndCharacterOfPosition(start).line + 1;
    throw new SyntaxError(`${fileName}:${line}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`);
  }
  writeFileSync(kept, outputText);
  return outputText;
}

module.registerHooks({
  resolve(specifier, context, next) {
    const exists = (path) => existsSync(new URL(path, context.parentURL));
    const stem = specifier.replace(/\.js$/, "");
    const meant = /^\.\.?\//.test(specifier) && context.parentURL && [`${stem}.ts`, `${stem}/index.ts`].find(exists);
    return next(meant || specifier, context);
  },
  load(url, context, next) {
    const [sourceUrl] = url.split("?");
    if (!/^file:.*\.m?ts$/.test(sourceUrl)) return next(url, context);
    const source = compile(readFileSync(new URL(sourceUrl), "utf8"), { sourceUrl });
    return { format: /^(import|export)\b/m.test(source) ? "module" : "commonjs", source, shortCircuit: true };
  },
});
module.stripTypeScriptTypes = compile;
module.syncBuiltinESMExports();
process.setSourceMapsEnabled(true);
