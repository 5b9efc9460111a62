import { Merge } from "lucide-react";
import { useState } from "react";
import type { ClassMerge, ExperimentPlan, LegendChoice } from "../../api/schema";
import { Button } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { MergeDialog } from "./MergeDialog";
import { type Tick, Ticks } from "./Ticks";

type Props = { plan: ExperimentPlan; chosen: LegendChoice[]; onChange: (chosen: LegendChoice[]) => void };

export function LegendChoices({ plan, chosen, onChange }: Props) {
  const { open } = useDialog();
  const [made, setMade] = useState(() => chosen.filter(({ merges }) => merges));
  const namesOf = (ids: number[]) => plan.classes.filter(({ id }) => ids.includes(id)).map(({ name }) => name);
  const said = ({ name, class_ids }: ClassMerge) =>
    name ? `${namesOf(class_ids).join(" + ")} as ${name}` : `Without ${namesOf(class_ids).join(", ")}`;
  const options: Tick<LegendChoice>[] = [
    { value: {}, label: "The labels' own classes", help: plan.classes.map(({ name }) => name).join(", ") },
    ...plan.legends.map((offer) => ({ ...offer, value: { built_in: offer.value } })),
    ...made.map((value) => ({ value, label: value.merges?.map(said).join("; ") ?? "" })),
  ];

  function add(merges: ClassMerge[]) {
    const others = (all: LegendChoice[]) => all.filter((own) => JSON.stringify(own.merges) !== JSON.stringify(merges));
    setMade([...others(made), { merges }]);
    onChange([...others(chosen), { merges }]);
  }

  return (
    <fieldset className="card choices">
      <legend>Legends</legend>
      <Ticks options={options} chosen={chosen} onChange={onChange} stray="A legend for other labels" />
      <Button
        look="link"
        icon={Merge}
        disabled={plan.classes.length < 3}
        onClick={() => open(<MergeDialog classes={plan.classes} onMade={add} />)}
      >
        Merge classes…
      </Button>
      <small>Fewer classes score higher for that reason alone, so each legend gets a ranking of its own.</small>
    </fieldset>
  );
}
