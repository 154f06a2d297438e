import type { ComponentChildren } from "preact";
import type { Asked } from "./client";

export function Failure({ message }: { message: string }) {
  return (
    <p class="notice caution" role="alert">
      <b>Failed</b> <span>{message}</span>
    </p>
  );
}

interface Props<Answer> {
  asked: Asked<Answer>;
  /** Said while the server works. */
  waiting: string;
  /** The answer in a sentence, which is also read out. */
  headline: (answer: Answer) => ComponentChildren;
  children: (answer: Answer) => ComponentChildren;
}

/** The server's answer, or why there is none. */
export function Outcome<Answer>({
  asked: { answer, failure, busy },
  waiting,
  headline,
  children,
}: Props<Answer>) {
  return (
    <div class="outcome">
      <div role="status">
        {busy && <p class="waiting">{waiting}</p>}
        {answer && <h2>{headline(answer)}</h2>}
      </div>
      {failure !== undefined && <Failure message={failure} />}
      {answer && children(answer)}
    </div>
  );
}
