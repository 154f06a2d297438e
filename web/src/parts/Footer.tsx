import type { Report } from "../data";
import { whole } from "../format";
import { usePage } from "../page";

function pictureNote({ named, held }: Report["pictures"]): string {
  if (named === 0) return "";
  if (held === 0) return "This report has no pictures, since the run had no image files to show.";
  if (held === named) return "Pictures are small copies, and may be cropped: open one to see it whole.";
  return (
    `This report shows a sample of its pictures: ${whole(held)} of the ${whole(named)} that it refers to. ` +
    "The figures do not depend on this sample."
  );
}

export function Footer({ report }: { report: Report }) {
  const version = `Made by fieldmark ${report.result.fieldmark}.`;
  return (
    <footer>
      {usePage().backend
        ? version
        : `${pictureNote(report.pictures)} ${version} This file is the whole report, and uses no network.`}
    </footer>
  );
}
