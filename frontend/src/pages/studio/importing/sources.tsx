/** The sources of labels that are not files. */
import { useLayers } from "../../../api/queries";
import type { Source, Studio } from "../../../api/schema";
import { day, facts } from "../../../text/format";
import { Form } from "../../../ui/Form";
import { SelectField, TextField } from "../../../ui/fields";
import { Notice } from "../../../ui/Notice";
import { Loaded } from "../../../ui/states";

type LayerProps = { studio: Studio; chosen: string; onChoose: (layerId: string) => void };

export function LayerSource({ studio, chosen, onChoose }: LayerProps) {
  const { scene, placed } = studio;
  const nearby = useLayers({ bounds: studio.bounds.join(","), order: "date", limit: 100 });
  return (
    <Loaded query={nearby}>
      {({ items }) => {
        const others = placed ? items.filter(({ scene_id }) => scene_id !== scene.id) : [];
        const layers = [...scene.layers, ...others].filter(({ id }) => id !== studio.layer?.id);
        if (!layers.length)
          return <Notice>There is no other map or set of labels of this ground in the workspace.</Notice>;
        const options = layers.map(
          ({ id, name, date, mine, owner }) => [id, facts(name, date && day(date), !mine && `from ${owner}`)] as const,
        );
        return (
          <SelectField
            label="A map or labels of this ground"
            value={chosen}
            options={[["", "Choose…"], ...options]}
            onChange={onChoose}
          />
        );
      }}
    </Loaded>
  );
}

export function VWorldSource({ placed, onAsk }: { placed: boolean; onAsk: (source: Source) => void }) {
  if (!placed) {
    return <Notice tone="warning">Place this image on the map first, so that its parcels can be found.</Notice>;
  }
  const ask = async (typed: (name: string) => string) =>
    onAsk({ vworld_key: typed("key").trim(), vworld_domain: typed("domain").trim() || undefined });
  return (
    <Form submit="Fetch the parcels" action={ask}>
      <p>
        V-World gives each parcel in Korea one of 28 legal categories. They may differ from what is on the ground, so
        look over the result.
      </p>
      <Notice tone="warning">
        This has not been tested with the live V-World service. If it fails, import a cadastral file.
      </Notice>
      <div className="columns">
        <TextField
          label="Your V-World key"
          hint="It is sent to V-World with this scene's position, and is not kept."
          name="key"
          type="password"
          autoComplete="off"
          required
        />
        <TextField
          label="Site of the key (optional)"
          hint="The web address that you registered it for."
          name="domain"
        />
      </div>
    </Form>
  );
}
