import type { Question } from "../api/schema";
import { SelectField, SettledField } from "../ui/fields";

export type Answers = Record<string, string>;
type Props = { questions: Question[]; answers: Answers; onChange: (answers: Answers) => void };

/** The server's questions about a file. Those that few users need are folded away. */
export function Questions({ questions, answers, onChange }: Props) {
  function field({ key, title, help, choices, found, needed }: Question) {
    const unanswered = needed ? "Choose…" : found ? `Automatic: ${found}` : "Automatic";
    const common = { label: title, hint: help, value: answers[key] ?? "" };
    function answer(value: string) {
      const { [key]: _, ...others } = answers;
      onChange(value ? { ...others, [key]: value } : others);
    }
    return (
      <div key={key} className={needed ? "needed" : ""}>
        {choices.length ? (
          <SelectField
            {...common}
            options={[["", unanswered], ...choices.map(({ value, label }) => [value, label] as const)]}
            onChange={answer}
          />
        ) : (
          <SettledField {...common} placeholder={needed ? "" : unanswered} onSettle={answer} />
        )}
      </div>
    );
  }
  const folded = questions.filter(({ advanced, needed }) => advanced && !needed);
  return (
    <>
      {questions.filter((question) => !folded.includes(question)).map(field)}
      {folded.length > 0 && (
        <details>
          <summary>More settings</summary>
          <div className="stack">{folded.map(field)}</div>
        </details>
      )}
    </>
  );
}
