import type { Result } from "../data";
import { Intro } from "../parts/Section";
import { Duplicates } from "./Duplicates";
import { WrongLabels } from "./WrongLabels";

export function Labels({ result }: { result: Result }) {
  return (
    <>
      <Intro
        title="Images to check"
        lead="These are suggestions for a person to judge. None of your files or labels has been changed."
      />
      {result.subclasses && <WrongLabels part={result.subclasses} result={result} />}
      <Duplicates leaks={result.data.leaks} />
    </>
  );
}
