/** -1 or 1 for an arrow key, and 0 for any other. */
export function arrowStep({ key, altKey, metaKey }: KeyboardEvent): number {
  if (altKey || metaKey) return 0; // Those are the browser's Back and Forward.
  return (
    Number(key === "ArrowRight" || key === "ArrowDown") - Number(key === "ArrowLeft" || key === "ArrowUp")
  );
}

/** Lets the arrow keys move among an element's buttons, so that all of them need only one stop of Tab. */
export function moveAmongButtons(event: KeyboardEvent) {
  const { currentTarget: holder, target: from } = event;
  const step = arrowStep(event);
  if (step === 0 || !(holder instanceof HTMLElement) || !(from instanceof HTMLButtonElement)) return;
  const isVertical = event.key === "ArrowUp" || event.key === "ArrowDown";
  const left = (button: HTMLElement) => button.getBoundingClientRect().left;
  const buttons = [...holder.querySelectorAll("button")].filter(
    (button) => !isVertical || Math.abs(left(button) - left(from)) < 2,
  );
  const next = buttons[buttons.indexOf(from) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
