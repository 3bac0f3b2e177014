import { Activity } from "./activity";
import { Addresses } from "./addresses";
import { Choice } from "./choice";
import { follow, replay } from "./connection";
import { Diagram } from "./diagram";
import { byId } from "./dom";
import type { Panel, RunEvent } from "./events";
import { Feed } from "./feed";
import { Files, ServerParts, Spend, Working } from "./panels";

const LONG_PAST_EVENTS = 500;

const run = byId("run").dataset;
const addresses = new Addresses(run.address ?? "", run.fork);
const feed = new Feed();
const panels: Panel[] = [new Activity(feed, addresses), new Diagram(), new Choice(feed, addresses), new Files(addresses)];

function onEvent(event: RunEvent): void {
  // The end either pays for the work or puts a price on it, and both change the whole page.
  if (event.type === "run.ended" && "withheld" in run && event.seq > Number(run.seen)) return location.reload();
  for (const panel of panels) panel.apply(event);
  feed.holdBack(Number(run.seen) - event.seq > LONG_PAST_EVENTS);
}

function onLink(isUp: boolean): void {
  byId("link-down").hidden = isUp;
}

if (run.replay) {
  void replay(run.replay, onEvent, onLink);
} else {
  panels.push(new Spend(Number(run.cap)), new Working(), new ServerParts(Number(run.seen)));
  follow(run.id ?? "", onEvent, onLink);
}
