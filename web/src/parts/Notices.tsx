/** Warnings, which undermine the result, and notes, which qualify it. */
export function Notices({ warnings = [], notes = [] }: { warnings?: string[]; notes?: string[] }) {
  const notice = (title: string, tone: string) => (text: string) => (
    <p key={text} class={`notice ${tone}`} role="note">
      <b>{title}</b> <span>{text}</span>
    </p>
  );
  return (
    <>
      {warnings.map(notice("Warning", "caution"))}
      {notes.map(notice("Note", "found"))}
    </>
  );
}
