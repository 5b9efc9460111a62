import { Trash2, Upload } from "lucide-react";
import { useZoneSets } from "../../api/queries";
import { count, facts, moment } from "../../text/format";
import { Button, IconButton } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { Loaded } from "../../ui/states";
import { DeleteZones, ZonesDialog } from "../../zones/dialogs";

export function ZonesTab() {
  const { open } = useDialog();
  return (
    <div className="padded stack">
      <div className="split">
        <p className="aside">
          An inventory marks what is known already. Context polygons, such as districts, say what each place is like.
        </p>
        <Button icon={Upload} onClick={() => open(<ZonesDialog purpose="any" />)}>
          Upload zones
        </Button>
      </div>
      <Loaded query={useZoneSets()}>
        {(sets) => (
          <ul className="rows" aria-label="Zones">
            {sets.map((zones) => (
              <li key={zones.id}>
                <div>
                  <strong>{zones.name}</strong>
                  <p className="aside">
                    {facts(
                      count(zones.count, "zone"),
                      zones.fields.map(({ name }) => name).join(", "),
                      moment(zones.created),
                    )}
                  </p>
                </div>
                <IconButton
                  icon={Trash2}
                  label={`Delete ${zones.name}`}
                  onClick={() => open(<DeleteZones zones={zones} />)}
                />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </div>
  );
}
