// @ts-check
// The folders and files of the GED.
import { action, address } from "../address.js";
import { div, el, fill, heading, link } from "../dom.js";
import { fileButton, listOf, panel, read } from "../panel.js";
import { inWords, language, t } from "../text.js";
import { column } from "../values.js";

const rootFolder = "1";

/** @type {(bytes: number) => string} */
function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(bytes) / 3));
  return `${(bytes / 1000 ** power).toLocaleString(language, { maximumFractionDigits: 1 })} ${["B", "kB", "MB", "GB"][power]}`;
}

/** @param {import("../address.js").View} view */
export function documents(view) {
  const parentId = view.subject || rootFolder;
  const trail = el("div", { className: "row trail", role: "navigation", ariaLabel: t("Folder") });
  if (parentId !== rootFolder) {
    read(view, "ged path", { documentId: parentId }).then(({ rows }) =>
      fill(trail, link(address("documents"), t("Documents")), ...(rows ?? []).flatMap((step) => ["/", link(address("documents", step.id), step.description)])));
  }
  return [
    heading(t("Documents"), action(t("Upload a file…"), "ged upload", { parentId }), action(t("New folder…"), "ged mkdir", { parentId })),
    trail,
    panel(view, "", "ged list", { parentId }, (answer) => [listOf(answer, t("This folder is empty."), [
      [t("Name"), (item) => (item.kind === "folder" ? link(address("documents", item.documentId), item.name) : item.name)],
      [t("Kind"), (item) => inWords(item.kind)],
      column("documentId", "Id"),
      [t("Size"), (item) => item.size > 0 && size(item.size)],
      column("modified", t("Modified")),
      ["", ({ kind, documentId, name }) => div("row",
        kind === "file" && fileButton(view, t("Download"), "ged download", { documentId }),
        kind === "form" && action(t("Cards"), "card list", { documentId }, { atOnce: true, className: "quiet" }),
        action(t("Rename…"), "ged rename", { documentId, name }, { className: "quiet" }),
        kind !== "form" && action(t("Delete…"), "ged delete", { documentId }, { atOnce: true, className: "quiet" }))],
    ])]),
  ];
}
