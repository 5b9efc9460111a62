import { CloudUpload } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useAbout, useScene } from "../../api/queries";
import { mapPathOf, studioPathOf } from "../../catalogue/entries";
import { Thumbnail } from "../../catalogue/Thumbnail";
import { DropZone } from "../../files/DropZone";
import { keyOf } from "../../files/useUploads";
import { bytes, count } from "../../text/format";
import { Boundary } from "../../ui/Boundary";
import { Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { type Pair, pairFiles } from "./pairing";
import { SceneForm } from "./SceneForm";

export function UploadPage({ shown }: { shown: boolean }) {
  const [queue, setQueue] = useState<Pair<File>[]>([]);
  const [spare, setSpare] = useState<File[]>([]);
  const [added, setAdded] = useState<string[]>([]);
  const [current, ...waiting] = queue;
  if (!shown && !current) return null;

  function next(sceneId?: string | null) {
    if (sceneId) setAdded([sceneId, ...added]);
    setQueue(waiting);
    setSpare([]);
    window.scrollTo(0, 0);
  }
  function take({ pairs, spare }: { pairs: Pair<File>[]; spare: File[] }) {
    setQueue(pairs);
    setSpare(spare);
  }
  const lead = waiting.length
    ? `${count(waiting.length, "more image")} will follow this one.`
    : "Add radar, optical or thermal images. They stay private until you share them.";
  return (
    <div hidden={!shown}>
      <Page title="Upload" lead={lead} slim={!current}>
        {spare.length > 0 && (
          <Notice tone="warning">
            Left out: {spare.map(({ name }) => name).join(", ")}. Choose an image first, and add its other files in the
            form that follows. An inventory or context polygons go under <Link href="/data/zones">Zones</Link>.
          </Notice>
        )}
        {added.length > 0 && (
          <ul className="card rows" aria-label="Added scenes">
            {added.slice(0, current ? 1 : 8).map((id) => (
              <Added key={id} id={id} />
            ))}
          </ul>
        )}
        <Boundary>
          {current ? <SceneForm key={keyOf(current.image)} pair={current} onEnd={next} /> : <Start onFiles={take} />}
        </Boundary>
      </Page>
    </div>
  );
}

function Start({ onFiles }: { onFiles: (sorted: ReturnType<typeof pairFiles<File>>) => void }) {
  const { suffixes, upload_limit_bytes } = useAbout();
  const { image = [], beside = [], labels = [] } = suffixes;
  return (
    <>
      <DropZone
        label="Images"
        suffixes={[...image, ...beside, ...labels]}
        multiple
        large
        onFiles={(files) => onFiles(pairFiles(files, image))}
      >
        <CloudUpload />
        <strong>Drop images here, with their masks</strong>
        <span className="button primary">Choose files</span>
        <span className="aside">
          Up to {bytes(upload_limit_bytes)} each. If an upload is cut short, choose the same file to carry on.
        </span>
      </DropZone>
      <dl className="kinds">
        <div>
          <dt>GeoTIFF</dt>
          <dd>It usually knows where it lies, and goes straight onto the map.</dd>
        </div>
        <div>
          <dt>PNG, JPEG or BMP</dt>
          <dd>Type its corners, then nudge it on the map until it fits.</dd>
        </div>
        <div>
          <dt>A supplier's zip</dt>
          <dd>Such as Sentinel-1, PlanetScope or Landsat, just as you downloaded it.</dd>
        </div>
        <div>
          <dt>Optical and hyperspectral</dt>
          <dd>PlanetScope with its udm2 mask, a PRISMA .he5 file, a GeoTIFF, or ENVI with its header.</dd>
        </div>
        <div>
          <dt>Surface temperature</dt>
          <dd>Landsat's ST_B10 file, with its QA_PIXEL and MTL files.</dd>
        </div>
        <div>
          <dt>An inventory or context polygons</dt>
          <dd>
            Add these under <Link href="/data/zones">Zones</Link>.
          </dd>
        </div>
      </dl>
    </>
  );
}

function Added({ id }: { id: string }) {
  const { data: scene, error } = useScene(id);
  if (!scene || error) return null;
  return (
    <li>
      <Thumbnail entry={scene} />
      <div role="status">
        <strong>{scene.name}</strong>
        <p className="aside">Added{scene.labelled && ", with labels"}</p>
      </div>
      <span className="actions">
        {!scene.labelled && scene.kind !== "temperature" && (
          <Link className="button plain" href={studioPathOf(scene)}>
            Label it
          </Link>
        )}
        <Link className={`button ${scene.tiles ? "plain" : "primary"}`} href={`/place/${scene.id}`}>
          {scene.tiles ? "Adjust its position" : "Place on the map"}
        </Link>
        <Link className={`button ${scene.tiles ? "primary" : "plain"}`} href={mapPathOf(scene)}>
          View
        </Link>
      </span>
    </li>
  );
}
