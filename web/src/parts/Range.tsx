import type { Estimate } from "../data";
import { interval, percent } from "../format";

/** An accuracy and its interval on a scale from none to all, with a tick where guessing would be. */
export function Range({
  estimate,
  chance,
  pale = false,
}: {
  estimate: Estimate;
  chance: number;
  pale?: boolean;
}) {
  const { value, low, high } = estimate;
  const at = (share: number) => `${100 * share}%`;
  return (
    <span
      class={pale ? "range pale" : "range"}
      role="img"
      aria-label={`${percent(value)}, likely ${interval(estimate)}; guessing gets ${percent(chance)}`}
    >
      <span class="range-bar" style={{ width: at(value) }} />
      <span class="range-interval" style={{ left: at(low), width: at(high - low) }} />
      <span class="range-chance" style={{ left: at(chance) }} />
    </span>
  );
}
