import { useState } from "react";
import type { ClassMerge, PlainClass } from "../../api/schema";
import { FormDialog } from "../../ui/Form";
import { TextField } from "../../ui/fields";
import { Swatch } from "../../ui/marks";

const [KEEP, LEAVE_OUT] = ["keep", "leave out"];

/** Each class stays, joins one that stays, or is left out. */
export function MergeDialog({ classes, onMade }: { classes: PlainClass[]; onMade: (merges: ClassMerge[]) => void }) {
  const [fates, setFates] = useState<Record<number, string>>({});
  const fateOf = ({ id }: PlainClass) => fates[id] ?? KEEP;
  const meeting = (fate: string) => classes.filter((each) => fateOf(each) === fate);
  const groups = meeting(KEEP)
    .map((head) => [head, ...meeting(String(head.id))])
    .filter((group) => group.length > 1);
  const idsOf = (group: PlainClass[]) => group.map(({ id }) => id);
  const leftOut = idsOf(meeting(LEAVE_OUT));

  async function make(typed: (name: string) => string) {
    const merges = groups.map((group) => ({ name: typed(`name ${group[0]?.id}`).trim(), class_ids: idsOf(group) }));
    onMade(leftOut.length ? [...merges, { class_ids: leftOut }] : merges);
  }

  return (
    <FormDialog
      title="Merge classes"
      submit="Add the legend"
      action={make}
      disabled={!groups.length && !leftOut.length}
    >
      <p>This makes a legend for the experiment alone. Your labels stay as they are.</p>
      <div className="fates">
        {classes.map((entry) => (
          <label key={entry.id}>
            <span>
              <Swatch colour={entry.colour} /> {entry.name}
            </span>
            <select
              aria-label={entry.name}
              value={fateOf(entry)}
              disabled={meeting(String(entry.id)).length > 0}
              onChange={({ target }) => setFates({ ...fates, [entry.id]: target.value })}
            >
              <option value={KEEP}>Keep</option>
              {meeting(KEEP)
                .filter((other) => other !== entry)
                .map(({ id, name }) => (
                  <option key={id} value={id}>
                    Merge into {name}
                  </option>
                ))}
              <option value={LEAVE_OUT}>Leave out</option>
            </select>
          </label>
        ))}
      </div>
      {groups.map((group) => (
        <TextField
          key={group[0]?.id}
          label={`Name for ${group.map(({ name }) => name).join(" + ")}`}
          name={`name ${group[0]?.id}`}
          defaultValue={group[0]?.name}
          pattern=".*\S.*"
          required
        />
      ))}
    </FormDialog>
  );
}
