// Takes a call apart. Node offers no parser, so each guess is put to the compiler.

import module from "node:module";

const { stripTypeScriptTypes } = module; // Node's own, which moves nothing
const AsyncFunction = (async () => {}).constructor;
const MOST_GUESSES = 100;

// Gives a function of the names in scope, a hook for the end of the set-up, and one for the last arguments.
export function compile(source, typed) {
  const [statements, expression] = split((typed ? stripped(source) : source).replace(/[\s;]+$/, ""));
  const body = `"use strict"; ${statements}\n;$ready(); return (${spied(expression)}\n);`;
  return new Function("$scope", "$ready", "$spy", `with ($scope) return (async () => { ${body} })();`);
}

function stripped(source) {
  const head = "async function call() {";
  for (const [before, after] of [[head, "\n}"], [`${head}(`, "\n)}"]]) {
    try {
      return stripTypeScriptTypes(before + source + after).slice(before.length, -after.length);
    } catch {
      // The compiler says what is wrong.
    }
  }
  return source;
}

function split(source) {
  const after = (mark) => Array.from(source.matchAll(mark), ({ index }) => index + 1).reverse();
  for (const at of [...after(/\n/g).slice(0, MOST_GUESSES), 0, ...after(/;/g).slice(0, MOST_GUESSES)]) {
    const [statements, expression] = [source.slice(0, at), source.slice(at)];
    if (isExpression(expression) && (!at || compiles(statements))) return [statements, expression];
  }
  new AsyncFunction(source);
  throw new SyntaxError("a call must end in an expression");
}

function spied(expression) {
  if (!expression.endsWith(")")) return expression;
  for (const { index } of [...expression.matchAll(/\(/g)].slice(0, MOST_GUESSES)) {
    const [callee, given] = [expression.slice(0, index), expression.slice(index + 1, -1)];
    if (isExpression(callee) && compiles(`[${given}]`)) return `${callee}(...$spy(${given}))`;
  }
  return expression;
}

// In round brackets alone, `a)(b` would pass, and in square ones nothing at all.
const isExpression = (text) => compiles(`(${text}\n), [${text}\n]`);

function compiles(body) {
  try {
    return Boolean(new AsyncFunction(body));
  } catch {
    return false;
  }
}
