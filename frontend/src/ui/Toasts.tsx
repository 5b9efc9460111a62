import { useEffect, useState } from "react";
import { Notice } from "./Notice";

type Message = { text: string; tone: "good" | "error" };

let show: (message: Message) => void = () => {};

export const toast = (text: string, tone: Message["tone"] = "good") => show({ text, tone });

export function Toasts() {
  const [message, setMessage] = useState<Message | null>(null);
  useEffect(() => {
    show = setMessage;
    const timer = setTimeout(() => setMessage(null), message?.tone === "error" ? 12_000 : 4000);
    return () => clearTimeout(timer);
  }, [message]);
  return (
    <div className="toasts" aria-live="polite">
      {message && <Notice tone={message.tone}>{message.text}</Notice>}
    </div>
  );
}
