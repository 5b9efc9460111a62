import { ArrowLeft, ArrowRight, CircleHelp, Plus } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { api, at, body } from "../../api/client";
import type { SamplePoints } from "../../api/schema";
import { figure } from "../../text/format";
import { Button } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { FormDialog } from "../../ui/Form";
import { TextField } from "../../ui/fields";
import { Swatch } from "../../ui/marks";
import { classKey, isTyping, meaningOf } from "../studio/keys";
import type { Answering } from "./useAnswers";

type Props = { sample: SamplePoints; answering: Answering };

export function Question({ sample, answering, index }: Props & { index: number }) {
  const { open } = useDialog();
  const given = answering.answers[index];
  useKeys({ sample, answering });
  return (
    <section className="stack">
      <div className="split">
        <h2 aria-live="polite">Point {figure(index + 1)}: what is in the square?</h2>
      </div>
      <div className="verdicts">
        {sample.classes.map(({ id, name, colour }, position) => (
          <button key={id} type="button" aria-pressed={given === id} onClick={() => answering.answer(id)}>
            <Swatch colour={colour} />
            <span>{name}</span>
            <kbd aria-hidden>{classKey(position)}</kbd>
          </button>
        ))}
        <button type="button" aria-pressed={given === "unsure"} onClick={() => answering.answer("unsure")}>
          <CircleHelp />
          <span>Cannot tell</span>
          <kbd aria-hidden>C</kbd>
        </button>
      </div>
      <div className="pair">
        <Button icon={ArrowLeft} disabled={!index} onClick={answering.back}>
          Back <kbd aria-hidden>B</kbd>
        </Button>
        <Button icon={ArrowRight} onClick={answering.next}>
          {given === null ? "Skip" : "Next"} <kbd aria-hidden>N</kbd>
        </Button>
      </div>
      <div className="split">
        <Button look="link" icon={Plus} onClick={() => open(<NewClass sample={sample} answering={answering} />)}>
          Something else
        </Button>
        {given !== null && (
          <Button look="link" onClick={() => answering.answer(null)}>
            Clear the answer
          </Button>
        )}
      </div>
    </section>
  );
}

function useKeys({ sample, answering }: Props) {
  const obey = useEffectEvent((event: KeyboardEvent) => {
    const elsewhere = isTyping(event.target) || document.querySelector("dialog[open]");
    // A key that is held down would answer points that nobody has looked at.
    if (elsewhere || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const meaning = meaningOf(event);
    const picked = typeof meaning === "number" ? sample.classes[meaning] : undefined;
    const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace("Key", "");
    const action = picked
      ? () => answering.answer(picked.id)
      : { C: () => answering.answer("unsure"), B: answering.back, N: answering.next }[letter];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => obey(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}

function NewClass({ sample, answering }: Props) {
  async function add(name: string) {
    const path = at({ sample_id: sample.id });
    const added = await body(api.POST("/api/samples/{sample_id}/classes", { ...path, body: { name } }));
    answering.addClass(added);
    answering.answer(added.id);
  }
  return (
    <FormDialog title="Something else" submit="Add and answer" action={(typed) => add(typed("name"))}>
      <p>Ground that is none of the map's classes gets a class, and hectares, of its own.</p>
      <TextField label="Name of the class" name="name" required />
    </FormDialog>
  );
}
