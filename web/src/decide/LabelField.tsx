import { useId } from "preact/hooks";

interface Props {
  value: string;
  suggestions: string[];
  change: (label: string) => void;
}

export function LabelField({ value, suggestions, change }: Props) {
  const list = useId();
  return (
    <label>
      New label
      <input
        required
        list={list}
        value={value}
        autocomplete="off"
        onFocus={(event) => event.currentTarget.select()}
        onInput={(event) => change(event.currentTarget.value)}
      />
      <datalist id={list}>
        {suggestions.map((label) => (
          <option key={label} value={label} />
        ))}
      </datalist>
    </label>
  );
}
