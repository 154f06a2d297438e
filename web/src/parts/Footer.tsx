import { useMemo } from "preact/hooks";
import type { Report } from "../data";
import { whole } from "../format";

function pictureNote({ result, thumbnails }: Report): string {
  const named = new Set(JSON.stringify(result).match(/(?<=")[0-9a-f]{64}(?=")/g));
  const held = Object.keys(thumbnails).length;
  if (held === 0) return "This report has no pictures, since the run had no image files to show.";
  if (held >= named.size)
    return "Pictures are small copies, and may be cropped: point at one to see it whole.";
  return (
    `This report shows a sample of its pictures: ${whole(held)} of the ${whole(named.size)} that it refers to. ` +
    "The figures do not depend on this sample."
  );
}

export function Footer({ report }: { report: Report }) {
  const note = useMemo(() => pictureNote(report), [report]);
  return (
    <footer>
      <p>{note}</p>
      <p>Made by fieldmark {report.result.fieldmark}. This file is the whole report, and uses no network.</p>
    </footer>
  );
}
