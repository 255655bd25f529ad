/**
 * @param {number} durationMs
 * @returns {Promise<undefined>} Resolves after `durationMs`.
 */
export const sleep = (durationMs) => new Promise((resolve) => setTimeout(resolve, durationMs));
