// What a reader does with a report. Each journey runs from a file, and again with a server behind it.

import { read } from "./browser.js";
import { accessJourneys } from "./journeys/access.js";
import { decisionJourneys } from "./journeys/decisions.js";
import { marksJourneys } from "./journeys/marks.js";
import { studyJourneys } from "./journeys/studies.js";
import { subclassJourneys } from "./journeys/subclasses.js";

/**
 * Declares the tests. Once they run, `setting` gives the `browser` and the `runs` of `allRuns`; a run that is
 * served also has an `address`.
 */
export function journeys(setting) {
  const visit = (name, check) => {
    const { browser, runs } = setting();
    return read(browser, runs[name], (page) => check(page, runs[name]));
  };
  for (const declare of [marksJourneys, subclassJourneys, decisionJourneys, studyJourneys, accessJourneys])
    declare(visit);
}
