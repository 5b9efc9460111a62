import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Refusal } from "../../../api/refusal";
import { EditQueue } from "./editQueue";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A server that keeps a list of changes, and one tab on it. `faults` are met by the next requests, in turn. */
function setUp() {
  const server = { changes: [] as string[], faults: [] as (number | "answer lost")[] };
  let shown = 0;
  const queue = new EditQueue<string>({ shown: () => shown, reload: async () => (shown = server.changes.length) });
  const send = (name: string) => async (revision: number) => {
    await new Promise((resolve) => setTimeout(resolve, 10));
    const fault = server.faults.shift();
    if (typeof fault === "number") throw new Refusal(fault, `Fault ${fault}`);
    if (revision !== server.changes.length) throw new Refusal(409, "Stale");
    server.changes.push(name);
    if (fault) throw new Refusal(0, "No answer");
    shown = server.changes.length;
    return shown;
  };
  const outcome = (pushed: Promise<void>) => pushed.catch((error: Error) => error.message);
  return {
    server,
    queue,
    stroke: (name: string) => outcome(queue.push(send(name), name)),
    undo: () => outcome(queue.push(send("undo"))),
  };
}

test("fast changes are saved in order, and never conflict with one another", async () => {
  const { server, queue, stroke, undo } = setUp();
  void [stroke("a"), stroke("b"), undo(), stroke("c")];
  expect(queue.state).toMatchObject({ status: "saving", unsaved: ["a", "b", "c"] });
  await vi.runAllTimersAsync();
  expect(server.changes).toEqual(["a", "b", "undo", "c"]);
  expect(queue.state).toMatchObject({ status: "saved", unsaved: [] });
});

test("a saved stroke is shown until the tiles of its revision are", async () => {
  const { queue, stroke } = setUp();
  void [stroke("a"), stroke("b")];
  await vi.runAllTimersAsync();
  queue.drawn(1);
  expect(queue.state.undrawn).toEqual([{ stroke: "b", revision: 2 }]);
});

test("strokes outlast a lost connection", async () => {
  const { server, queue, stroke } = setUp();
  server.faults = [0, 503, 0];
  void [stroke("a"), stroke("b")];
  await vi.advanceTimersByTimeAsync(600);
  expect(queue.state).toMatchObject({ status: "retrying", unsaved: ["a", "b"] });
  await vi.runAllTimersAsync();
  expect(server.changes).toEqual(["a", "b"]);
});

test("a stroke whose answer was lost is not made twice", async () => {
  const { server, stroke } = setUp();
  server.faults = ["answer lost"];
  void stroke("a");
  await vi.runAllTimersAsync();
  expect(server.changes).toEqual(["a"]);
});

test.each([
  ["resume", ["theirs", "a", "b", "c"]],
  ["discard", ["theirs", "c"]],
] as const)("a conflict holds the strokes until the user says %s", async (choice, changes) => {
  const { server, queue, stroke, undo } = setUp();
  server.changes.push("theirs");
  void stroke("a");
  const undone = undo();
  await vi.runAllTimersAsync();
  void stroke("b");
  expect(queue.state).toMatchObject({ status: "conflict", unsaved: ["a", "b"] });
  expect([await undone, await undo()]).toEqual(["Stale", "Save or discard your unsaved changes first."]);
  queue[choice]();
  void stroke("c");
  await vi.runAllTimersAsync();
  expect(server.changes).toEqual(changes);
});

test("an undo never takes back what another tab did unseen", async () => {
  const { server, queue, undo } = setUp();
  server.changes.push("theirs");
  const undone = undo();
  await vi.runAllTimersAsync();
  expect(await undone).toMatch("another tab");
  expect([server.changes, queue.state.status]).toEqual([["theirs"], "saved"]);
});

test.each([422, 409])("a stroke that is refused for itself (%d) does not block the next", async (status) => {
  const { server, stroke } = setUp();
  server.faults = [status];
  const [refused] = [stroke("a"), stroke("b")];
  await vi.runAllTimersAsync();
  expect([await refused, server.changes]).toEqual([`Fault ${status}`, ["b"]]);
});

test("strokes wait while the user signs in again", async () => {
  const { server, queue, stroke } = setUp();
  server.faults = [401];
  void stroke("a");
  await vi.runAllTimersAsync();
  expect(queue.state).toMatchObject({ status: "failed", unsaved: ["a"] });
  queue.resume();
  await vi.runAllTimersAsync();
  expect(server.changes).toEqual(["a"]);
});
