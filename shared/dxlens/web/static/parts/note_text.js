// A note with marks on it. The API's offsets count code points, and strings count UTF-16 units.
import { h } from "./dom.js";

// After how many characters a block may end at a line end or, failing that, at a space.
const BLOCK_ENDS = { "\n": 2000, " ": 10_000 };
const CONTEXT_CHARACTERS = 44;
// A line that was only wrapped goes on in small letters.
const LINE_END = /\n(?=[^a-z])/;

export class NoteText {
  #characters;

  constructor(text) {
    this.#characters = Array.from(text);
  }

  get length() {
    return this.#characters.length;
  }

  #slice(start, end) {
    return this.#characters.slice(Math.max(0, start), end).join("");
  }

  /**
   * The whole note. `mark(text, spans, start)` gives the node for a stretch that spans cover.
   * The note is cut into blocks, so that the browser lays out only those in view.
   */
  render(spans, mark) {
    const note = h("div.note-text");
    let block = note.appendChild(h("div"));
    let blockStart = 0;
    let at = 0;
    const plainUpTo = (end) => {
      for (let next = at; next < end;) {
        const character = this.#characters[next++];
        // CSS does not break a line at a lone CR.
        const loneReturn = character === "\r" && this.#characters[next] !== "\n";
        const blockIsFull = next - blockStart > BLOCK_ENDS[loneReturn ? "\n" : character];
        if (loneReturn || blockIsFull) {
          block.append(this.#slice(at, next), loneReturn ? h("br") : "");
          at = next;
          if (blockIsFull) [block, blockStart] = [note.appendChild(h("div")), next];
        }
      }
      block.append(this.#slice(at, end));
    };
    for (const { start, end, covering } of stretches(spans)) {
      plainUpTo(start);
      block.append(mark(this.#slice(start, end), covering, start));
      at = end;
    }
    plainUpTo(this.length);
    note.classList.toggle("long", note.childElementCount > 4);
    return note;
  }

  /** A span between its neighbouring words, wrapped by `mark(text)`. */
  quote({ start, end }, mark) {
    const [from, to] = [start - CONTEXT_CHARACTERS, end + CONTEXT_CHARACTERS];
    const before = this.#slice(from, start).split(LINE_END);
    const after = this.#slice(end, to).split(LINE_END);
    return [
      from > 0 && before.length === 1 ? before[0].replace(/^\S*\s*/, "…") : before.at(-1),
      mark(this.#slice(start, end)),
      to < this.length && after.length === 1 ? after[0].replace(/\s*\S*$/, "…") : after[0],
    ];
  }
}

/** Spans may overlap. These stretches do not, and each lists the spans that cover it. */
export function stretches(spans) {
  const waiting = spans.toSorted((a, b) => b.start - a.start);
  const edges = [...new Set(spans.flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
  const found = [];
  let covering = [];
  edges.forEach((edge, place) => {
    covering = covering.filter(({ end }) => end > edge);
    while (waiting.at(-1)?.start === edge) covering.push(waiting.pop());
    if (covering.length) found.push({ start: edge, end: edges[place + 1], covering });
  });
  return found;
}

/** Scroll `viewport`, and not the page, until it shows the mark. */
export function reveal(mark, viewport) {
  const centre = () => {
    const [box, view] = [mark.getBoundingClientRect(), viewport.getBoundingClientRect()];
    if (box.top < view.top || box.bottom > view.bottom) {
      viewport.scrollTop += box.top - view.top - view.height / 2;
    }
  };
  centre();
  // Blocks that come into view get their true height only with the next frame.
  requestAnimationFrame(() => requestAnimationFrame(centre));
}
