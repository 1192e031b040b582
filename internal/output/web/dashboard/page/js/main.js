// Joins the daemon's stream to the parts of the page.

/** @import { State } from "./types.js" */
import { find, say, set } from "./dom.js";
import { ErrorMap } from "./forecast.js";
import { showHeadline } from "./headline.js";
import { showHealth, showMicrophones } from "./health.js";
import { LandmarkEditor } from "./landmarks.js";
import { follow } from "./link.js";
import { Picture } from "./picture.js";
import { Plan } from "./plan.js";
import { Talkers } from "./talkers.js";
import { Timeline } from "./timeline.js";
import { clock } from "./words.js";
import { ZoneEditor } from "./zones.js";

const MODES = ["live", "zones", "camera"];

const plan = new Plan();
const talkers = new Talkers(plan);
const errorMap = new ErrorMap(plan);
const picture = new Picture(plan);
const timeline = new Timeline();
const zones = new ZoneEditor(plan);
const landmarks = new LandmarkEditor(plan, picture);

function showMode() {
  const mode = MODES.find((name) => location.hash === `#${name}`) ?? "live";
  document.body.dataset.mode = mode;
  for (const link of document.querySelectorAll("nav a")) {
    set(link, { "aria-current": link.getAttribute("href") === `#${mode}` ? "page" : "false" });
  }
  landmarks.activate(mode === "camera");
}

/** @param {"live" | "lost"} link */
function showLink(link) {
  if (document.body.dataset.link === link) return;
  document.body.dataset.link = link;
  const live = link === "live";
  say(set(find("link", HTMLElement), { "data-state": live ? "online" : "offline" }), live ? "Connected" : "No daemon");
  say(find("lost", HTMLElement), live ? "" : `Lost the daemon at ${clock(Date.now())}. Trying again every second.`);
}

/** @param {State} [state] is absent while the page is not following the daemon */
function showState(state) {
  showHeadline(state);
  showMicrophones(state);
  showHealth(state);
  plan.show(state);
  talkers.show(state);
  picture.show(document.body.dataset.mode === "zones" ? undefined : state);
  landmarks.show(state);
  if (state && document.body.dataset.mode === "live") timeline.refresh();
}

addEventListener("hashchange", showMode);
showMode();
follow({
  room(room) {
    document.title = `${room.name} · talkerd`;
    say(find("room-name", HTMLElement), room.name);
    for (const part of [plan, errorMap, picture, zones, landmarks]) part.enter(room);
    timeline.load();
  },
  state(state) {
    showLink("live");
    showState(state);
  },
  lost() {
    showLink("lost");
    showState();
  },
  paused: showState,
});
