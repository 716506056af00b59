const minute = 60_000;
const hour = 60 * minute;

function words(at: Date): string {
  const ahead = at.getTime() - Date.now();
  const relative = new Intl.RelativeTimeFormat("en");
  if (Math.abs(ahead) < minute) return ahead > 5000 ? "within a minute" : "just now";
  if (Math.abs(ahead) < hour) return relative.format(Math.trunc(ahead / minute), "minute");
  if (Math.abs(ahead) < 24 * hour) return relative.format(Math.trunc(ahead / hour), "hour");
  return at.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** Words each time for the reader: how long ago if it is near, and else in their own zone. */
export function wordTimes(root: ParentNode) {
  for (const time of root.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    time.textContent = words(at);
    time.title = at.toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" });
  }
}

export function startTimes() {
  wordTimes(document);
  setInterval(() => wordTimes(document), minute);
}
