import { useRef, useState } from "preact/hooks";

type Fields = Record<string, string>;

const opened = new URLSearchParams(location.search);

/** The run that the address names; null on the list of runs. */
export const currentRun = opened.get("run");

// The token travels in each address and not in a cookie, which a browser would send to every port of the host.
const query = (fields: Fields) =>
  `?${new URLSearchParams({ token: opened.get("token") ?? "", ...fields }).toString()}`;

export const pageUrl = (run?: string) => `./${query(run === undefined ? {} : { run })}`;

export const apiUrl = (name: string, fields: Fields = {}) =>
  `api/${name}${query({ run: currentRun ?? "", ...fields })}`;

/** Fails with a message for people. */
export async function ask<Answer>(name: string, fields: Fields = {}, init?: RequestInit): Promise<Answer> {
  const response = await fetch(apiUrl(name, fields), init).catch(() => {
    throw new Error("The server does not answer. Is fieldmark serve still running?");
  });
  if (response.ok) return (await response.json()) as Answer;
  const { error } = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(error ?? `The server answered with status ${response.status}.`);
}

export const sending = (method: "POST" | "PUT", content: unknown): RequestInit => ({
  method,
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(content),
});

export const messageOf = (failure: unknown) => (failure instanceof Error ? failure.message : String(failure));

export interface Asked<Answer> {
  /** The last one stays while the next is awaited. */
  answer?: Answer;
  failure?: string;
  busy: boolean;
}

/** One request at a time. Of those that are made meanwhile, as by a slider, only the last is sent. */
export function useAsking<Answer>(): [Asked<Answer>, (request: () => Promise<Answer>) => void] {
  const [state, setState] = useState<Asked<Answer>>({ busy: false });
  const latest = useRef<() => Promise<Answer>>(null);
  const work = async () => {
    let outcome: Asked<Answer> = { busy: false };
    for (let sent = null; latest.current && sent !== latest.current;) {
      sent = latest.current;
      outcome = await sent().then(
        (answer) => ({ answer, busy: false }),
        (failure: unknown) => ({ failure: messageOf(failure), busy: false }),
      );
    }
    latest.current = null;
    setState(outcome);
  };
  const start = (request: () => Promise<Answer>) => {
    const isIdle = latest.current === null;
    latest.current = request;
    setState(({ answer }) => ({ answer, busy: true }));
    if (isIdle) void work();
  };
  return [state, start];
}
