import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";
import { App } from "./App";
import { cache } from "./api/cache";
import { Boundary } from "./ui/Boundary";
import { Toasts } from "./ui/Toasts";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/pages.css";
import "./styles/map.css";
import "./styles/studies.css";
import "./styles/studio.css";
import "./styles/samples.css";
import "./styles/changes.css";
import "./styles/experiments.css";

// A file that misses its drop zone would otherwise replace the page, and end the uploads under way.
for (const type of ["dragover", "drop"] as const) {
  window.addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}
window.addEventListener("hashchange", () => window.scrollTo(0, 0));

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <Router hook={useHashLocation}>
      <Boundary>
        <App />
      </Boundary>
      <Toasts />
    </Router>
  </QueryClientProvider>,
);
