import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & {
  look?: "plain" | "primary" | "danger" | "link";
  icon?: LucideIcon;
  busy?: boolean;
};

export function Button({ look = "plain", icon: Icon, busy, disabled, children, ...rest }: Props) {
  return (
    <button type="button" className={`button ${look}`} disabled={disabled || busy} {...rest}>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

type IconProps = ComponentProps<"button"> & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, ...rest }: IconProps) {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}
