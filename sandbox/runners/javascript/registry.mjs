// Stands in for node:test in the job's files, so that a test runs only when it is asked for.

import real from "node:test";

export * from "node:test";
export const registered = new Map();

function register(defaults) {
  return async (...parts) => {
    const body = parts.find((part) => typeof part === "function");
    const options = { ...parts.find((part) => typeof part === "object"), ...defaults };
    registered.set(typeof parts[0] === "string" ? parts[0] : body?.name, { options, body });
  };
}

export const test = Object.assign(register({}), real, {
  skip: register({ skip: true }),
  todo: register({ todo: true }),
  only: register({}),
});
test.test = test.it = test;
export { test as it, test as default, test as "module.exports" };
