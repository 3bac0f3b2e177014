import { Activity } from "./activity";
import { follow } from "./connection";
import { byId } from "./dom";
import { Files, type Panel, Spend, Stages, Working } from "./panels";

const { id = "", cap = "1", files = "" } = byId("run").dataset;
const panels: Panel[] = [new Activity(byId("activity")), new Spend(Number(cap)), new Stages(), new Working(), new Files(files)];

follow(
  id,
  (event) => {
    for (const panel of panels) panel.apply(event);
    // The server words the outcome and knows the wallet, so htmx fetches those parts again.
    if (["run.ended", "question.asked", "question.answered"].includes(event.type)) byId("outcome").dispatchEvent(new Event("ended"));
  },
  (isUp) => {
    byId("link-down").hidden = isUp;
  },
);
