import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";
import { Button } from "../../ui/Button";

export function Methods({ text }: { text: string }) {
  const paragraph = useRef<HTMLParagraphElement>(null);
  const [copied, setCopied] = useState(false);
  function copy() {
    if (paragraph.current) getSelection()?.selectAllChildren(paragraph.current);
    // Unlike the newer clipboard, this also works on a server with plain HTTP.
    setCopied(document.execCommand("copy"));
  }
  return (
    <section className="card stack" aria-label="Methods">
      <div className="split">
        <h2>Methods, for a paper</h2>
        <Button icon={copied ? Check : Copy} onClick={copy}>
          {copied ? "Copied" : "Copy"}
        </Button>
      </div>
      <p className="methods" ref={paragraph}>
        {text}
      </p>
    </section>
  );
}
