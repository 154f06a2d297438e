interface Props {
  label: string;
  options: string[];
  value: string;
  choose: (option: string) => void;
}

export function Choice({ label, options, value, choose }: Props) {
  return (
    <label>
      {label}
      <select value={value} onChange={(event) => choose(event.currentTarget.value)}>
        {options.map((option) => (
          <option key={option} value={option}>
            {option}
          </option>
        ))}
      </select>
    </label>
  );
}
