import { ArrowLeft, CircleHelp, Compass, Download, History } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { ExportDialog } from "../../../catalogue/ExportDialog";
import { mapPathOf } from "../../../catalogue/entries";
import { Flags } from "../../../catalogue/Flags";
import { HistoryDialog } from "../../../catalogue/HistoryDialog";
import { Button, IconButton } from "../../../ui/Button";
import { useDialog } from "../../../ui/Dialog";
import { optionsOf, Segmented } from "../../../ui/fields";
import { useBench } from "../bench";
import { HelpDialog } from "../HelpDialog";
import { SHORTCUTS } from "../keys";
import { SaveState } from "../saving/SaveState";
import { CheckTab } from "./CheckTab";
import { ClassesTab } from "./ClassesTab";
import { DisplayTab } from "./DisplayTab";
import { LayerSwitches } from "./LayerSwitches";
import { Segmenting } from "./Segmenting";
import { Training } from "./Training";

const TABS = { classes: "Classes", display: "Display", check: "Check" };

export function SidePanel({ reopen }: { reopen: () => void }) {
  const { open } = useDialog();
  const { studio, saving, toolbox } = useBench();
  const [tab, setTab] = useState<keyof typeof TABS>("classes");
  const { scene } = studio;
  const layer = saving.status === "saved" ? studio.layer : null;
  return (
    <aside className="panel" aria-label="Labelling">
      <div className="split">
        <Link className="back" href={mapPathOf(scene)}>
          <ArrowLeft /> Back to the map
        </Link>
        <SaveState />
      </div>
      <header className="split">
        <div>
          <h1>{scene.name}</h1>
          <span className="badges">
            <Flags entry={scene} />
          </span>
        </div>
        <span className="icons">
          <IconButton
            icon={History}
            label="History"
            disabled={!layer}
            onClick={() => layer && open(<HistoryDialog layer={layer} />)}
          />
          <IconButton icon={CircleHelp} label="Help and shortcuts" onClick={() => open(<HelpDialog />)} />
        </span>
      </header>
      <Segmented label="Part of the studio" value={tab} options={optionsOf(TABS)} onChange={setTab} />
      {tab === "classes" && <ClassesTab />}
      {tab === "display" && <DisplayTab />}
      {/* It stays mounted, so that the findings are still there after the user has mended one. */}
      <CheckTab shown={tab === "check"} />
      <footer className="stack">
        <Segmenting retry={reopen} />
        <LayerSwitches />
        {toolbox.canSuggest && (
          <Button icon={Compass} aria-pressed={toolbox.tool === "suggestions"} onClick={toolbox.toggleSuggestions}>
            Where to label next <kbd aria-hidden>{SHORTCUTS.suggestions.key}</kbd>
          </Button>
        )}
        <Training>
          <Button
            icon={Download}
            disabled={!layer || !scene.labelled}
            onClick={() => layer && open(<ExportDialog entry={layer} />)}
          >
            Export
          </Button>
        </Training>
      </footer>
    </aside>
  );
}
