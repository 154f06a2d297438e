import { useEffect, useState } from "preact/hooks";
import type { Subclasses } from "../data";
import { classCount, counted, sum, whole } from "../format";
import { Notices } from "../parts/Notices";
import { Intro } from "../parts/Section";
import { PaperCharts } from "../subclasses/PaperView";
import type { Clustering, Method } from "./api";
import { apiUrl, ask, useAsking } from "./client";
import { ClusterCards, divides } from "./ClusterCards";
import { Outcome } from "./Outcome";

const methods: Record<Method, { title: string; about: string }> = {
  default: {
    title: "Default",
    about: "Cuts each label at its cleanest gaps, and tests each cut against chance.",
  },
  paper: {
    title: "The paper’s",
    about: "Five principal components, then DBSCAN: images closer than eps chain into one group.",
  },
  mixture: { title: "Mixture", about: "Fits bell-shaped groups, and joins those with no gap between them." },
};

function Level({
  level,
  levels,
  onChange,
}: {
  level: string;
  levels: number;
  onChange: (level: string) => void;
}) {
  return (
    <label>
      Level
      <select value={level} onChange={(event) => onChange(event.currentTarget.value)}>
        <option value="0">The splits that passed the tests</option>
        {Array.from({ length: levels }, (_, index) => (
          <option key={index} value={index + 1}>
            Up to {counted(index + 1, "split")} deep
          </option>
        ))}
      </select>
    </label>
  );
}

/** The slider runs from a tenth of the automatic value, or the run's own, to ten times it. */
function Eps({
  eps,
  automatic,
  onChange,
}: {
  eps: string;
  automatic: number;
  onChange: (eps: string) => void;
}) {
  const rounded = (value: number) => String(Number(value.toPrecision(3)));
  const chosen = Number(eps) > 0 ? Number(eps) : automatic;
  return (
    <>
      <label>
        eps
        <input
          type="number"
          min="0"
          step="any"
          value={eps}
          placeholder={eps === "" ? rounded(automatic) : undefined}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      </label>
      <label>
        Finer or coarser
        <input
          type="range"
          min="-1"
          max="1"
          step="0.02"
          value={Math.log10(chosen / automatic)}
          aria-valuetext={`eps ${rounded(chosen)}`}
          onInput={(event) => onChange(rounded(automatic * 10 ** event.currentTarget.valueAsNumber))}
        />
      </label>
      <button onClick={() => onChange("")}>Automatic eps</button>
    </>
  );
}

function Guarantee({ found }: { found: Clustering }) {
  const untested =
    found.method === "default"
      ? "This level includes splits that did not pass the tests."
      : "This method does not test its groups against chance.";
  const warning = `No error-rate guarantee. ${untested} One blob of images can give groups like these.`;
  return (
    <Notices
      warnings={found.tested ? [] : [warning]}
      notes={[
        ...(found.tested ? ["Any split shown is significant at 5% over the whole run."] : []),
        ...found.notes,
      ]}
    />
  );
}

function headline({ classes, split }: Clustering) {
  const count = split ?? classes.filter(divides).length;
  return `${whole(count)} of ${classCount(classes.length)} ${count === 1 ? "falls" : "fall"} into several ${split === undefined ? "" : "large "}groups`;
}

function scope({ classes, paper, seconds }: Clustering) {
  const images = counted(sum(classes.map((entry) => entry.images)), "image");
  const outliers = paper?.outliers ? ` Left out for an unusual heat map: ${whole(paper.outliers)}.` : "";
  return `${images} in ${whole(Math.ceil(1000 * seconds))} ms.${outliers}`;
}

export function Recluster({ part: { cluster, paper } }: { part: Subclasses }) {
  const givenEps = paper?.automatic === false ? String(paper.eps) : "";
  const [settings, setSettings] = useState({ method: cluster ?? "default", level: "0", eps: givenEps });
  const [automatic, setAutomatic] = useState(paper?.eps);
  const [asked, start] = useAsking<Clustering>();
  useEffect(() => {
    start(async () => {
      const found = await ask<Clustering>("clusters", settings);
      if (found.paper?.automatic) setAutomatic(found.paper.eps);
      return found;
    });
  }, [settings]);
  const { method, level, eps } = settings;
  const levels = asked.answer?.levels;
  return (
    <>
      <Intro
        title="Cluster again"
        lead="See how the groups depend on the method and its settings. The run stays as it is."
      />
      <div class="card">
        <div class="fields cluster-settings">
          <label>
            Method
            <select
              value={method}
              onChange={(event) =>
                setSettings({ method: event.currentTarget.value as Method, level: "0", eps })
              }
            >
              {Object.entries(methods).map(([name, { title }]) => (
                <option key={name} value={name}>
                  {title}
                </option>
              ))}
            </select>
          </label>
          {method === "default" && levels !== undefined && (
            <Level level={level} levels={levels} onChange={(level) => setSettings({ ...settings, level })} />
          )}
          {method === "paper" && automatic !== undefined && (
            <Eps eps={eps} automatic={automatic} onChange={(eps) => setSettings({ ...settings, eps })} />
          )}
        </div>
        <p class="caption">{methods[method].about}</p>
      </div>
      <Outcome asked={asked} waiting="Clustering…" headline={headline}>
        {(found) => (
          <>
            <Guarantee found={found} />
            <p class="quiet">
              {scope(found)}{" "}
              <a href={apiUrl("clusters.csv", settings)}>Download these groups as a CSV file</a>
            </p>
            {found.paper && <PaperCharts paper={found.paper} />}
            <ClusterCards classes={found.classes} />
          </>
        )}
      </Outcome>
    </>
  );
}
