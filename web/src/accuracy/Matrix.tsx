import type { Confusion, Description, MarkedClass } from "../data";
import { counted, whole } from "../format";
import { mistakes } from "../queries";

const mostClasses = 20;

/** All the classes if they fit, and otherwise those of the commonest mistakes. */
function classesToShow({ classes, evaluation }: Description): MarkedClass[] {
  if (classes.length <= mostClasses) return classes;
  const confused = new Set(mistakes(evaluation).flatMap((cell) => [cell.label, cell.predicted]));
  const names = [...confused].slice(0, mostClasses);
  return classes.filter((entry) => names.includes(entry.name));
}

interface Choice {
  chosen: Confusion;
  choose: (cell: Confusion) => void;
}

function Cell({ cell, judged, chosen, choose }: Choice & { cell: Confusion | undefined; judged: number }) {
  if (!cell) return <td />;
  // The root keeps rare mistakes visible.
  const style = { "--share": Math.sqrt(cell.images / judged) };
  if (cell.label === cell.predicted)
    return (
      <td class="right" style={style}>
        {whole(cell.images)}
      </td>
    );
  const label = `${cell.label} taken for ${cell.predicted}: ${counted(cell.images, "image")}`;
  return (
    <td class="wrong" style={style}>
      <button title={label} aria-label={label} aria-pressed={cell === chosen} onClick={() => choose(cell)}>
        {whole(cell.images)}
      </button>
    </td>
  );
}

/** The confusion matrix. Columns go by the rows' numbers, since names can be long. */
export function Matrix({ part, ...choice }: Choice & { part: Description }) {
  const shown = classesToShow(part);
  const row = (entry: MarkedClass, index: number) => {
    const cells = part.evaluation.confusion.filter((cell) => cell.label === entry.name);
    return (
      <tr key={entry.name}>
        <th scope="row" title={entry.name}>
          <span>{entry.name}</span> <i>{index + 1}</i>
        </th>
        {shown.map(({ name }) => (
          <Cell
            key={name}
            cell={cells.find((cell) => cell.predicted === name)}
            judged={entry.judged_images}
            {...choice}
          />
        ))}
      </tr>
    );
  };
  return (
    <div class="scroller">
      <table class={shown.length > 10 ? "matrix dense" : "matrix"} aria-label="Confusion matrix">
        {shown.length < part.classes.length && (
          <caption>
            The {shown.length} of {part.classes.length} classes with the commonest mix-ups
          </caption>
        )}
        <thead>
          <tr>
            <td />
            {shown.map(({ name }, index) => (
              <th key={name} scope="col" title={name} aria-label={name}>
                <i>{index + 1}</i>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{shown.map(row)}</tbody>
      </table>
    </div>
  );
}
