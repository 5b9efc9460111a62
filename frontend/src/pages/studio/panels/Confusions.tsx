import type { Confusion } from "../../../api/schema";
import { percent } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { useDialog } from "../../../ui/Dialog";
import { Swatch } from "../../../ui/marks";
import { useBench } from "../bench";
import { MergeClass } from "./classDialogs";
import { withClasses } from "./pairs";

export function Confusions({ confusions }: { confusions: Confusion[] }) {
  const { open } = useDialog();
  const { studio } = useBench();
  const pairs = withClasses(studio, confusions);
  return (
    <section aria-label="Classes that look alike">
      <h3>Classes that look alike</h3>
      <p className="aside">{pairs.length ? "Label more of both, or merge them." : "No pair stands out."}</p>
      <ul className="rows">
        {pairs.map(({ rank, item, other, share, merged_accuracy }) => {
          const [smaller, larger] = item.pixels < other.pixels ? [item, other] : [other, item];
          return (
            <li key={rank}>
              <div>
                <Swatch colour={item.colour} /> {item.name} and <Swatch colour={other.colour} /> {other.name}
                <small>
                  Mixed up on {percent(share, 0)} of their ground. As one class, agreement would be{" "}
                  {percent(merged_accuracy)}.
                </small>
              </div>
              <Button
                aria-label={`Merge ${item.name} and ${other.name}`}
                onClick={() => open(<MergeClass studio={studio} item={smaller} proposed={larger} />)}
              >
                Merge
              </Button>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
