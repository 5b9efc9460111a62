import { Ellipsis } from "lucide-react";
import { type ReactNode, useId } from "react";
import { IconButton } from "./Button";

/** Buttons and links that open from a button, and close when one is pressed. */
export function Menu({ label, children }: { label: string; children: ReactNode }) {
  const id = useId();
  return (
    <>
      <IconButton icon={Ellipsis} label={label} popoverTarget={id} />
      <div id={id} className="menu" popover="auto" onClickCapture={(event) => event.currentTarget.hidePopover()}>
        {children}
      </div>
    </>
  );
}
