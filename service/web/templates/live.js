// Keeps a page up to date: often while a run is under way, and now and then otherwise, since a run
// may be resumed or a decision superseded. It keeps what the reader has opened or focused,
// and the text being read stays where it is. While text is selected, news waits, and a note says so.
const stops = "a, summary, [tabindex]";
const BUSY_MS = 1500;
const IDLE_MS = 15000;
const HELD = "There is more to show. The page will be updated when no text is selected.";
const note = document.querySelector("#lost");
const LOST = note.textContent;
let shown = document.querySelector("main").outerHTML;
let seen = "";
let waiting = null;
let lost = false;
let timer;

// The last part to begin above the middle of the screen.
function beingRead(part) {
  return [...part.querySelectorAll("[id]")].findLast((each) => {
    const { top, bottom } = each.getBoundingClientRect();
    return each.checkVisibility() && bottom > 0 && top < innerHeight / 2;
  });
}

function renew(part, fresh) {
  for (const old of part.querySelectorAll("details[id]")) {
    fresh.querySelector(`#${CSS.escape(old.id)}`)?.toggleAttribute("open", old.open);
  }
  const scrolled = [...part.querySelectorAll(".scroll[id]")].map(
    (box) => [box.id, box.scrollLeft, box.scrollTop],
  );
  const focused = document.activeElement;
  const holder = part.contains(focused) && focused.closest("[id]");
  const place = holder && [...holder.querySelectorAll(stops)].indexOf(focused);
  const [top, read] = [scrollY, scrollY > 0 ? beingRead(part) : null];
  const was = read?.getBoundingClientRect().top;
  part.replaceWith(fresh);
  const now = read && document.getElementById(read.id);
  scrollTo(scrollX, now ? scrollY + now.getBoundingClientRect().top - was : top);
  for (const [id, left, down] of scrolled) document.getElementById(id)?.scrollTo(left, down);
  const again = holder && document.getElementById(holder.id);
  if (again) (again.querySelectorAll(stops)[place] ?? again).focus({ preventScroll: true });
}

async function look() {
  const reply = await fetch(location.href, { headers: seen ? { "If-None-Match": seen } : {} });
  if (reply.status === 304) return;
  if (!reply.ok) throw new Error(reply.statusText);
  seen = reply.headers.get("ETag");
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const fresh = page.querySelector("main");
  if (fresh.outerHTML === shown) return;
  shown = fresh.outerHTML;
  waiting = fresh;
}

function say(place, words) {
  if (place.textContent !== words) place.textContent = words;
}

function show() {
  if (waiting && getSelection().isCollapsed) {
    renew(document.querySelector("main"), waiting);
    waiting = null;
    say(document.querySelector("#news"), document.querySelector("#headline")?.textContent ?? "");
  }
  say(note, lost ? LOST : HELD);
  note.hidden = !(lost || waiting);
}

function wait() {
  clearTimeout(timer);
  const busy = waiting || document.querySelector("main[data-live]");
  timer = setTimeout(follow, busy ? BUSY_MS : IDLE_MS);
}

async function follow() {
  if (!document.hidden) {
    lost = await look().then(() => false, () => true);
    show();
  }
  wait();
}

document.addEventListener("visibilitychange", follow);
wait();
