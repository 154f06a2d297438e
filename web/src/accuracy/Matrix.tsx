import type { Confusion, Description } from "../data";
import { counted, whole } from "../format";
import { Grid, type GridCell } from "../parts/Grid";
import { mistakes } from "../queries";
import { cellTitle } from "./MixUp";

const mostClasses = 20;

/** All the classes if they fit, and otherwise those of the commonest mistakes first. */
function classesToShow({ classes, evaluation }: Description): string[] {
  const names = classes.map((entry) => entry.name);
  const confused = mistakes(evaluation).flatMap((cell) => [cell.label, cell.predicted]);
  const shown = [...new Set([...confused, ...names])].slice(0, mostClasses);
  return names.filter((name) => shown.includes(name));
}

export interface CellChoice {
  chosen: Confusion;
  choose: (cell: Confusion) => void;
}

export function Matrix({ part, chosen, choose }: CellChoice & { part: Description }) {
  const names = classesToShow(part);
  const cells = part.evaluation.confusion.filter((cell) => names.includes(cell.label));
  const cellAt = (label: string, predicted: string): GridCell | undefined => {
    const cell = cells.find((entry) => entry.label === label && entry.predicted === predicted);
    const judged = part.classes.find((entry) => entry.name === label)?.judged_images ?? 1;
    return (
      cell && {
        text: whole(cell.images),
        label: `${cellTitle(cell)}: ${counted(cell.images, "image")}`,
        tone: label === predicted ? "right" : "wrong",
        depth: Math.sqrt(cell.images / judged), // The root keeps rare mistakes visible.
        chosen: cell === chosen,
        choose: () => choose(cell),
      }
    );
  };
  const caption =
    names.length < part.classes.length &&
    `The ${names.length} of ${part.classes.length} classes with the commonest mix-ups`;
  return <Grid label="Confusion matrix" names={names} cellAt={cellAt} caption={caption} />;
}
