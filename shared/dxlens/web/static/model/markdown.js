// The Markdown that model cards use: headings, paragraphs, lists, tables, bold and code.
import { scroller } from "../parts/controls.js";
import { h } from "../parts/dom.js";

const inline = (text) =>
  text.split(/(\*\*.+?\*\*|`.+?`)/).map((part, place) => {
    if (place % 2 === 0) return part;
    return part[0] === "`" ? h("code", part.slice(1, -1)) : h("b", part.slice(2, -2));
  });

function table([head, , ...rows]) {
  const cells = (line) =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => inline(cell.trim()));
  const row = (line) =>
    h(
      "tr",
      cells(line).map((cell, place) => (place ? h("td", cell) : h("th", { scope: "row" }, cell))),
    );
  return scroller(
    "div.scroll",
    "Table",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          cells(head).map((cell) => (cell.join("") ? h("th", { scope: "col" }, cell) : h("td"))),
        ),
      ),
      h("tbody", rows.map(row)),
    ),
  );
}

function block(text) {
  const lines = text.split("\n");
  const heading = /^(#+) (.*)$/.exec(text);
  if (heading) return h(heading[1] === "#" ? "h3" : "h4", inline(heading[2]));
  if (lines.every((line) => line.startsWith("|"))) return table(lines);
  if (text.startsWith("- "))
    return h(
      "ul",
      text
        .slice(2)
        .split("\n- ")
        .map((item) => h("li", inline(item))),
    );
  return h("p", inline(text));
}

export const markdown = (text) =>
  text
    .trim()
    .split(/\n{2,}/)
    .map(block);
