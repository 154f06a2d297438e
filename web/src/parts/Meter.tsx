import { percent } from "../format";

interface Props {
  share: number;
  /** What is written beside the bar; by default the share as a percentage. */
  text?: string;
  /** A pale bar is the one to compare with. */
  pale?: boolean;
}

export function Meter({ share, text = percent(share), pale = false }: Props) {
  return (
    <span class={pale ? "meter pale" : "meter"}>
      <span class="track">
        <span style={{ width: `${100 * share}%` }} />
      </span>
      <span>{text}</span>
    </span>
  );
}
