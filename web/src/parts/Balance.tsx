import type { ComponentChildren } from "preact";

interface Props {
  /** What a bar to the left speaks for, and one to the right. */
  sides: [string, string];
  items: { name: ComponentChildren; value: number }[];
}

/** Signed values, as bars either side of a line. */
export function Balance({ sides: [left, right], items }: Props) {
  const peak = Math.max(...items.map(({ value }) => Math.abs(value))) || 1;
  return (
    <ul class="balance">
      <li aria-hidden="true" class="balance-sides">
        <span class="against">◂ {left}</span>
        <span class="for">{right} ▸</span>
      </li>
      {items.map(({ name, value }, index) => (
        <li key={index}>
          <span>{name}</span>
          <span
            class={value < 0 ? "beam against" : "beam for"}
            role="img"
            aria-label={`${value < 0 ? left : right}, by ${Math.abs(value).toPrecision(2)}`}
            title={value.toPrecision(2)}
          >
            <i style={{ width: `${(50 * Math.abs(value)) / peak}%` }} />
          </span>
        </li>
      ))}
    </ul>
  );
}
