import { pause } from "../../../api/pause";
import { isConflict, isInvalid, isPassing } from "../../../api/refusal";

/** Makes a change to `revision`, and gives the revision that follows. */
export type Send = (revision: number) => Promise<number>;

/** The revision that the user is looking at, and a way to bring that up to date. */
export type Revisions = { shown(): number; reload(): Promise<unknown> };

export type Saving<Stroke> = {
  /** In a `conflict`, and when it has `failed`, nothing is sent until the user resumes or discards. */
  status: "saved" | "saving" | "retrying" | "conflict" | "failed";
  error?: Error;
  unsaved: Stroke[];
  /** Saved, but not yet in the tiles on the screen. */
  undrawn: { stroke: Stroke; revision: number }[];
};

type Item<Stroke> = { send: Send; stroke?: Stroke; resolve(): void; reject(error: unknown): void };

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 8000;

/**
 * Sends changes one at a time, each made to the revision that the one before it gave.
 *
 * A stroke is handiwork, so it is kept through faults and conflicts. Any other change, such as an undo, might mean
 * something else by the time it could be sent, so it fails at once.
 */
export class EditQueue<Stroke> {
  state: Saving<Stroke> = { status: "saved", unsaved: [], undrawn: [] };
  private items: Item<Stroke>[] = [];
  private revision = 0;
  private listeners = new Set<() => void>();

  constructor(private revisions: Revisions) {}

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  get held() {
    return this.state.status === "conflict" || this.state.status === "failed";
  }

  /** Settles when the change is saved or discarded, and is rejected if it is refused. */
  push(send: Send, stroke?: Stroke): Promise<void> {
    if (this.held && !stroke) return Promise.reject(new Error("Save or discard your unsaved changes first."));
    return new Promise((resolve, reject) => {
      this.items.push({ send, stroke, resolve, reject });
      if (this.state.status !== "saved") return this.publish({});
      this.revision = this.revisions.shown();
      void this.drain();
    });
  }

  /** Sends what is held. After a conflict, it goes on top of the newest revision. */
  resume() {
    if (this.state.status === "conflict") this.revision = this.revisions.shown();
    if (this.held) void this.drain();
  }

  discard() {
    if (!this.held) return;
    for (const item of this.items.splice(0)) item.resolve();
    this.publish({ status: "saved", error: undefined });
  }

  /** Says that the tiles of a revision are on the screen. */
  drawn(revision: number) {
    const undrawn = this.state.undrawn.filter((each) => each.revision > revision);
    if (undrawn.length < this.state.undrawn.length) this.publish({ undrawn });
  }

  private async drain() {
    for (let item = this.items[0]; item; item = this.items[0]) {
      this.publish({ status: "saving", error: undefined });
      try {
        this.revision = await this.insist(item);
        const { stroke } = item;
        if (stroke)
          this.state = { ...this.state, undrawn: [...this.state.undrawn, { stroke, revision: this.revision }] };
        item.resolve();
      } catch (error) {
        const stale = isConflict(error) && (await this.isStale());
        const hopeless = isInvalid(error) || (isConflict(error) && !stale);
        if (item.stroke && !hopeless) return this.hold(stale ? "conflict" : "failed", error as Error);
        item.reject(stale ? new Error("The labels were changed in another tab. Look at them, and try again.") : error);
      }
      this.items.shift();
    }
    this.publish({ status: "saved" });
  }

  /** Every try names the same revision, so a change whose answer was lost cannot be made twice. */
  private async insist({ send, stroke }: Item<Stroke>): Promise<number> {
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
      try {
        return await send(this.revision);
      } catch (error) {
        if (!stroke || !isPassing(error)) throw error;
        this.publish({ status: "retrying" });
        await pause(waitMs);
      }
    }
  }

  private isStale(): Promise<boolean> {
    return this.revisions.reload().then(
      () => this.revisions.shown() !== this.revision,
      () => true,
    );
  }

  private hold(status: "conflict" | "failed", error: Error) {
    for (const item of this.items) if (!item.stroke) item.reject(error);
    this.items = this.items.filter(({ stroke }) => stroke);
    this.publish({ status, error });
  }

  private publish(change: Partial<Saving<Stroke>>) {
    this.state = { ...this.state, ...change, unsaved: this.items.flatMap(({ stroke }) => (stroke ? [stroke] : [])) };
    for (const listener of this.listeners) listener();
  }
}
