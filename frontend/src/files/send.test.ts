import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Refusal } from "../api/refusal";
import { type Receiver, type Sent, send } from "./send";

const MB = 2 ** 20;

/** Takes half of each chunk whose number is in `faults`, and then fails with that status. */
function server(faults: Record<number, number> = {}, held = 0) {
  const chunks: [offset: number, size: number][] = [];
  const receiver: Receiver = {
    held: async () => held,
    async append(offset, { size }) {
      const status = faults[chunks.length];
      chunks.push([offset / MB, size / MB]);
      expect(offset).toBe(held);
      held += status === undefined ? size : size / 2;
      if (status !== undefined) throw new Refusal(status, "Refused.");
      return held;
    },
  };
  return { chunks, receiver };
}

async function run(megabytes: number, offset: number, receiver: Receiver) {
  const told: Sent[] = [];
  const file = new Blob([new Uint8Array(megabytes * MB)]);
  await Promise.all([send(file, offset, receiver, (sent) => told.push(sent)), vi.runAllTimersAsync()]);
  return told;
}

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("chunks double up to 16 MB", async () => {
  const { chunks, receiver } = server();
  await run(50, 0, receiver);
  expect(chunks.map(([, size]) => size)).toEqual([1, 2, 4, 8, 16, 16, 3]);
});

test("an earlier upload is resumed", async () => {
  const { chunks, receiver } = server({}, 2 * MB);
  await run(3, 2 * MB, receiver);
  expect(chunks).toEqual([[2, 1]]);
});

test.each([0, 409, 503])("after a fault (%i) it goes on from what the server holds", async (status) => {
  const { chunks, receiver } = server({ 1: status });
  const told = await run(3, 0, receiver);
  expect(chunks.flat()).toEqual([0, 1, 1, 2, 2, 1]);
  expect(told).toContainEqual({ bytes: MB, retrying: true });
});

test("a full disk is not tried again", async () => {
  const { chunks, receiver } = server({ 0: 507 });
  await expect(run(3, 0, receiver)).rejects.toMatchObject({ status: 507 });
  expect(chunks).toHaveLength(1);
});

test("it gives up on a server that stays away", async () => {
  const away = vi.fn().mockRejectedValue(new Refusal(0, "Away."));
  await expect(run(1, 0, { held: away, append: away })).rejects.toThrow("Away.");
  expect(away).toHaveBeenCalledTimes(12);
});
