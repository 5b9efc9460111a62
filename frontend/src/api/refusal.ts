/** A request that failed, in words for the user. The status is 0 where no answer came. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const isConflict = (error: unknown) => error instanceof Refusal && error.status === 409;

/** Whether the request itself is at fault, so that sending it again cannot help. */
export const isInvalid = (error: unknown) => error instanceof Refusal && [400, 413, 422].includes(error.status);

/** Whether the same request may succeed a moment later. */
export const isPassing = (error: unknown) => error instanceof Refusal && [0, 502, 503, 504].includes(error.status);
