// The one object that the viewer is given. src/fieldmark/study/ writes its `result`, as in a run's result.json.
// Shares, strengths and confidences run from 0 to 1. Optional keys are absent where a job had no use for them.

export type * from "./schema/describe";
export type * from "./schema/report";
export type * from "./schema/studies";
export type * from "./schema/subclasses";
