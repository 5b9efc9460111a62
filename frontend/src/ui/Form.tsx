import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { refresh } from "../api/cache";
import { Button } from "./Button";
import { Dialog, useDialog } from "./Dialog";
import { Notice } from "./Notice";

type Props = {
  submit: string;
  /** `typed` gives what the field of that name holds. What is thrown is shown under the fields. */
  action: (typed: (name: string) => string) => Promise<unknown>;
  onDone?: () => void;
  onCancel?: () => void;
  cancel?: string;
  danger?: boolean;
  disabled?: boolean;
  children?: ReactNode;
};

export function Form({ submit, action, onDone, onCancel, cancel = "Cancel", danger, disabled, children }: Props) {
  const sending = useMutation({
    mutationFn: (data: FormData) => action((name) => String(data.get(name) ?? "")),
    onSettled: refresh,
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        sending.mutate(new FormData(event.currentTarget), { onSuccess: () => onDone?.() });
      }}
    >
      {children}
      {sending.error && <Notice tone="error">{sending.error.message}</Notice>}
      <div className="actions">
        {onCancel && <Button onClick={onCancel}>{cancel}</Button>}
        <Button type="submit" look={danger ? "danger" : "primary"} busy={sending.isPending} disabled={disabled}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

/** A form in a dialog that closes when it has been sent. */
export function FormDialog({ title, wide, ...form }: Props & { title: string; wide?: boolean }) {
  const { close } = useDialog();
  return (
    <Dialog title={title} wide={wide}>
      <Form onDone={close} onCancel={close} {...form} />
    </Dialog>
  );
}
