import type { Estimate } from "./data";

export const whole = (count: number) => count.toLocaleString("en");

/** Never rounds to all or none what is not. */
export function percent(share: number): string {
  if (share > 0 && share < 0.005) return "<1%";
  if (share < 1 && share >= 0.995) return ">99%";
  return `${Math.round(100 * share)}%`;
}

export const interval = ({ low, high }: Estimate) => `${percent(low)} to ${percent(high)}`;

/** As in "1 class" and "1,200 images". */
export const counted = (count: number, one: string, many = `${one}s`) =>
  `${whole(count)} ${count === 1 ? one : many}`;

export const classCount = (count: number) => counted(count, "class", "classes");

export const twinsText = (count: number) =>
  `${counted(count, "test image has", "test images have")} a twin among the training images`;

/** As in "a, b and c", or "a, b and 7 more". */
export function listed(texts: string[], most = 6): string {
  const shown =
    texts.length > most ? [...texts.slice(0, most - 1), `${texts.length - most + 1} more`] : texts;
  return new Intl.ListFormat("en-GB").format(shown);
}

export const pValue = (value: number) => (value < 0.001 ? "< 0.001" : value.toFixed(3));

/** How one accuracy compares with another, from the interval of their difference. */
export function difference({ value, low, high }: Estimate): string {
  if (low <= 0 && high >= 0) return "not clearly better or worse";
  const points = (share: number) => Math.abs(100 * share).toFixed(1);
  const [least, most] = value > 0 ? [low, high] : [high, low];
  return `${points(value)} points ${value > 0 ? "better" : "worse"} (${points(least)} to ${points(most)})`;
}

export const duration = (seconds: number) =>
  seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
