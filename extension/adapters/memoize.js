// A one-entry cache for values that are expensive to parse and are needed before there is an `AdapterContext`.

/**
 * Returns `compute`, wrapped so that a call with the same argument as the last reuses its result.
 * @template Result
 * @template [Argument=void]
 * @param {(argument: Argument) => Result} compute
 * @returns {(argument: Argument) => Result}
 */
export function memoizeLast(compute) {
  /** @type {{argument: Argument, result: Result} | undefined} */
  let cached;
  return (argument) => {
    if (!cached || cached.argument !== argument) cached = { argument, result: compute(argument) };
    return cached.result;
  };
}
