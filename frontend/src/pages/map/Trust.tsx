import type { Layer, Trust } from "../../api/schema";
import { percent } from "../../text/format";
import { Button } from "../../ui/Button";
import { Swatch } from "../../ui/marks";

export const confidenceMeaning = ({ trust }: Layer) =>
  trust?.calibrated
    ? "The chance that the class is right, on ground like that which the model learnt from."
    : "The model's own score, no guarantee.";

/** How much of a map is in doubt and, while that is `shown` on the map, the key to it. */
export function TrustSummary({ trust, shown, onShow }: { trust: Trust; shown: boolean; onShow: () => void }) {
  return (
    <section className="trust" aria-label="Where not to trust it">
      <p className="split">
        <span>
          <strong>{percent(trust.doubted_share)}</strong> of this map is in doubt.
        </span>
        {!shown && (
          <Button look="link" onClick={onShow}>
            Show where
          </Button>
        )}
      </p>
      {shown && (
        <ul className="rows">
          {trust.doubts.map(({ name, colour, share, meaning }) => (
            <li key={name}>
              <div>
                <p className="split">
                  <span>
                    <Swatch colour={colour} /> {name}
                  </span>
                  {share === null ? <span className="aside">Not checked</span> : <strong>{percent(share)}</strong>}
                </p>
                <p className="aside">{meaning}</p>
              </div>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
