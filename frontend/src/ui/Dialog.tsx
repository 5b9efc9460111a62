import { X } from "lucide-react";
import { createContext, type ReactNode, useContext, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { IconButton } from "./Button";

const Opener = createContext<(dialog: ReactNode) => void>(() => {});

/** Holds the one open dialog, so that it outlives the row or menu that opened it. */
export function DialogHost({ children }: { children: ReactNode }) {
  const [dialog, setDialog] = useState<ReactNode>(null);
  useEffect(() => {
    const close = () => setDialog(null);
    window.addEventListener("popstate", close);
    return () => window.removeEventListener("popstate", close);
  }, []);
  return (
    <Opener value={setDialog}>
      {children}
      {dialog}
    </Opener>
  );
}

export function useDialog() {
  const open = useContext(Opener);
  return { open, close: () => open(null) };
}

export function Dialog({ title, wide, children }: { title: string; wide?: boolean; children: ReactNode }) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const { close } = useDialog();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // The first control, which takes the focus, may be far down.
    dialog?.scrollTo(0, 0);
    // Closing before it leaves the page returns the focus to where it was.
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={wide ? "wide" : ""}
      aria-labelledby={titleId}
      onCancel={(event) => event.target === ref.current && close()}
    >
      <h2 id={titleId}>{title}</h2>
      <div className="stack">{children}</div>
      <IconButton icon={X} label="Close" onClick={close} />
    </dialog>
  );
}
