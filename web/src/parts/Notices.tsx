import type { Tone } from "./Tag";

function Notice({ title, tone, texts }: { title: string; tone: Tone; texts: string[] }) {
  if (texts.length === 0) return null;
  return (
    <div class={`notice ${tone}`} role="note">
      <b>{texts.length > 1 ? `${title}s` : title}</b>
      <ul>
        {texts.map((text, index) => (
          <li key={index}>{text}</li>
        ))}
      </ul>
    </div>
  );
}

/** Warnings, which undermine the result, and notes, which qualify it. */
export function Notices({ warnings = [], notes = [] }: { warnings?: string[]; notes?: string[] }) {
  return (
    <>
      <Notice title="Warning" tone="caution" texts={warnings} />
      <Notice title="Note" tone="found" texts={notes} />
    </>
  );
}
