import type { ReactNode } from "react";
import logo from "./logo.svg";

type BadgeProps = { tone?: "plain" | "good" | "info" | "warning"; title?: string; children: ReactNode };

export const Badge = ({ tone = "plain", title, children }: BadgeProps) => (
  <span className={`badge ${tone}`} title={title}>
    {children}
  </span>
);

export const Swatch = ({ colour }: { colour: string }) => <span className="swatch" style={{ background: colour }} />;

export const Brand = () => (
  <span className="brand">
    <img src={logo} alt="" />
    <span>sarcover</span>
  </span>
);
