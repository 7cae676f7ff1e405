// Keeps a page up to date: often while a run is under way, and now and then otherwise, since a run
// may be resumed or a decision superseded. It keeps what the reader has opened, selected or focused,
// and the text being read stays where it is.
const stops = "a, summary, [tabindex]";
const BUSY_MS = 1500;
const IDLE_MS = 15000;
let shown = document.querySelector("main").outerHTML;
let seen = "";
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
  renew(document.querySelector("main"), fresh);
  const news = document.querySelector("#headline")?.textContent ?? "";
  const voice = document.querySelector("#news");
  if (voice.textContent !== news) voice.textContent = news;
}

function wait() {
  clearTimeout(timer);
  timer = setTimeout(follow, document.querySelector("main[data-live]") ? BUSY_MS : IDLE_MS);
}

async function follow() {
  if (!document.hidden && getSelection().isCollapsed) {
    document.querySelector("#lost").hidden = await look().then(() => true, () => false);
  }
  wait();
}

document.addEventListener("visibilitychange", follow);
wait();
