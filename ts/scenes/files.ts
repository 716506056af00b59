import { $, listen, report } from "./dom";
import { briefly, click, css, on, type Scene, text } from "./scene";

const form = (field: string): string =>
  `<form action="/submit" method="post" enctype="multipart/form-data">${field}<button>Save</button></form>`;
const attachment = "/answer?disposition=attachment%3Bfilename=list.csv&body=a,b";

export const files: Scene[] = [
  {
    name: "several files into a hidden input",
    html: form(`<input name="f" type="file" multiple hidden>`),
    files: { "a b.txt": "one", "ü.txt": "two" },
    vars: { paths: ["%FILES%/a b.txt", "ü.txt"] },
    steps: [on("upload", css("input"), "{{paths}}"), click(text("Save"))],
    received: ["f=a b.txt:one,ü.txt:two"],
  },
  {
    name: "a button that opens a chooser, in a cross-site frame",
    html: `<iframe src="%CROSS%/inner"></iframe>`,
    pages: {
      "/inner": {
        html: `<button id="pick">Attach</button>`,
        script: () =>
          listen("pick", "click", () => {
            const input = Object.assign(document.createElement("input"), { type: "file" });
            input.onchange = async () => report(await input.files?.[0]?.text());
            input.click();
          }),
      },
    },
    files: { "a.txt": "one" },
    steps: [on("upload", text("Attach"), "a.txt")],
    received: ["one"],
  },
  {
    name: "a file outside the allowed folders",
    html: `<input id="f" type="file">`,
    script: () => listen("f", "change", () => report($("f").value)),
    steps: [on("upload", css("#f"), "%FILES%/../other.txt")],
    status: "failed",
    error: { code: "FORBIDDEN" },
  },
  {
    name: "downloads from a link, a new tab and a form",
    html: `<a href="${attachment}">Link</a> <a href="${attachment},c&delay=100" target="_blank">Tab</a>
      <form action="${attachment},d" method="post"><button>Form</button></form>`,
    steps: [
      on("download", text("Link")),
      on("download", text("Tab"), "../../up.csv"),
      on("download", text("Form"), "list.csv"),
    ],
    saved: { "list.csv": "a,b", "_.._up.csv": "a,b,c", "list (2).csv": "a,b,d" },
  },
  {
    name: "a file that a plain click brings is kept too",
    html: `<a href="/answer?disposition=attachment%3Bfilename=plain.csv&body=a,b">Link</a>`,
    steps: [click(text("Link"))],
    saved: { "plain.csv": "a,b" },
  },
  {
    name: "a click that brings no file",
    html: "<button>Export</button>",
    steps: [on("download", text("Export"), "a.csv", briefly)],
    status: "unknown",
    error: { code: "TIMEOUT", says: "no download began" },
  },
];
