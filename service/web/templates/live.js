// Follows a run under way. It keeps what the reader has opened, scrolled to, selected or focused.
const stops = "a, summary, [tabindex]";
let seen = "";

function renew(part, fresh) {
  for (const old of part.querySelectorAll("details[id]")) {
    fresh.querySelector(`#${old.id}`)?.toggleAttribute("open", old.open);
  }
  const scrolled = [...part.querySelectorAll(".scroll[id]")].map(
    (box) => [box.id, box.scrollLeft, box.scrollTop],
  );
  const focused = document.activeElement;
  const holder = part.contains(focused) && focused.closest("[id]");
  const place = holder && [...holder.querySelectorAll(stops)].indexOf(focused);
  const top = scrollY;
  part.replaceWith(fresh);
  scrollTo(scrollX, top);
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
  renew(document.querySelector("main"), page.querySelector("main"));
  const news = document.querySelector("#headline")?.textContent ?? "";
  const voice = document.querySelector("#news");
  if (voice.textContent !== news) voice.textContent = news;
}

async function follow() {
  if (!document.querySelector("main[data-live]")) return;
  if (!document.hidden && getSelection().isCollapsed) {
    document.querySelector("#lost").hidden = await look().then(() => true, () => false);
  }
  setTimeout(follow, 1500);
}

setTimeout(follow, 1000);
