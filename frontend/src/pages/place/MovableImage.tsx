import { type LucideIcon, MoveDiagonal2, RotateCw } from "lucide-react";
import { getCenter } from "ol/extent";
import PointerInteraction from "ol/interaction/Pointer";
import { getPointResolution } from "ol/proj";
import { useEffect, useEffectEvent, useMemo, useRef } from "react";
import type { Outline } from "../../api/schema";
import { useMap, zoomTo } from "../../map/context";
import { useMapKeys } from "../../map/events";
import { type Position, polygonOf } from "../../map/geometry";
import { Pinned } from "../../map/Pinned";
import { Shapes } from "../../map/Shapes";
import { type Prepare, Tiles } from "../../map/Tiles";
import { type Adjustment, adjusted, between, type Draft, swing } from "./adjustment";

type Props = { outline: Outline & { draft: Draft }; draft: Draft; opacity: number; onChange: (draft: Draft) => void };
type Gesture = (from: Position, to: Position) => Partial<Adjustment>;

const ARROWS: Record<string, Position> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** The image under the user's hand. Until the server's outline catches up, the last one is moved on the screen. */
export function MovableImage({ outline, draft, opacity, onChange }: Props) {
  const map = useMap();
  const { shape, centre, origin, groundPerUnit, ahead } = useMemo(() => {
    const shape = polygonOf(outline.footprint);
    const origin = getCenter(shape.getExtent());
    const groundPerUnit = getPointResolution("EPSG:3857", 1, origin);
    const ahead = between(outline.draft, draft);
    shape.scale(ahead.scale, ahead.scale, origin);
    shape.rotate((-ahead.rotation_deg * Math.PI) / 180, origin);
    shape.translate(ahead.east_m / groundPerUnit, ahead.north_m / groundPerUnit);
    return { shape, centre: getCenter(shape.getExtent()), origin, groundPerUnit, ahead };
  }, [outline, draft]);

  const prepare: Prepare = (context) => {
    const [[x0 = 0, y0 = 0], [x1 = 0, y1 = 0]] = [
      map.getPixelFromCoordinate(origin),
      map.getPixelFromCoordinate(centre),
    ];
    context.translate(x1, y1);
    context.rotate((ahead.rotation_deg * Math.PI) / 180);
    context.scale(ahead.scale, ahead.scale);
    context.translate(-x0, -y0);
  };

  const grasp = useRef<(to: Position) => void>(null);
  function begin(from: Position, gesture: Gesture) {
    grasp.current = (to) => onChange(adjusted(draft, gesture(from, to)));
  }
  const shift: Gesture = ([x0 = 0, y0 = 0], [x1 = 0, y1 = 0]) => ({
    east_m: (x1 - x0) * groundPerUnit,
    north_m: (y1 - y0) * groundPerUnit,
  });
  const isOver = useEffectEvent((point: Position) => shape.intersectsCoordinate(point));
  const beginShift = useEffectEvent((point: Position) => begin(point, shift));
  useEffect(() => {
    const dragging = new PointerInteraction({
      handleDownEvent({ coordinate }) {
        beginShift(coordinate);
        return isOver(coordinate);
      },
      handleDragEvent: ({ coordinate }) => grasp.current?.(coordinate),
      handleMoveEvent: ({ coordinate }) => void map.getViewport()?.classList.toggle("movable", isOver(coordinate)),
    });
    map.addInteraction(dragging);
    return () => void map.removeInteraction(dragging);
  }, [map]);

  useMapKeys((event) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    event.stopPropagation();
    const step = (map.getView().getResolution() ?? 1) * (event.shiftKey ? 10 : 1);
    onChange(
      adjusted(
        draft,
        shift(
          [0, 0],
          arrow.map((way) => way * step),
        ),
      ),
    );
  });

  const frame = useEffectEvent((_corners: string) => zoomTo(map, outline.bounds, 0.2));
  const corners = JSON.stringify(outline.draft.corners);
  useEffect(() => frame(corners), [corners]);

  const handle = (Icon: LucideIcon, title: string, point: Position, gesture: Gesture) => (
    <Pinned at={point}>
      <span
        className="handle"
        title={title}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          begin(map.getEventCoordinate(event.nativeEvent), gesture);
        }}
        onPointerMove={(event) =>
          event.currentTarget.hasPointerCapture(event.pointerId) &&
          grasp.current?.(map.getEventCoordinate(event.nativeEvent))
        }
      >
        <Icon />
      </span>
    </Pinned>
  );
  const topLeft = shape.getFirstCoordinate();
  const opposite = shape.getClosestPoint(centre.map((middle, axis) => 2 * middle - (topLeft[axis] ?? 0)));
  return (
    <>
      <Tiles url={outline.tiles} z={0} opacity={opacity} prepare={prepare} />
      <Shapes shapes={[{ geometry: shape, look: "chosen" }]} />
      {handle(RotateCw, "Drag to turn", topLeft, (from, to) => ({
        rotation_deg: swing(centre, from, to).rotation_deg,
      }))}
      {handle(MoveDiagonal2, "Drag to scale", opposite, (from, to) => ({ scale: swing(centre, from, to).scale }))}
    </>
  );
}
