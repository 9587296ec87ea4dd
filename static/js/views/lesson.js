// The lesson above the plot: a few sentences, something to try or predict, and then the answer.

import { h } from "../core/dom.js";
import { reveal } from "../core/editing.js";
import { attempt, openLesson } from "../core/sharing.js";
import { show, state } from "../core/store.js";
import { t } from "../core/text.js";
import { button, iconButton, status } from "./controls.js";

/** The step before or after this one, across lessons. @param {number} way */
function neighbour(way) {
  const all = state.words.catalog.lessons.flatMap(({ name, pages }) =>
    Array.from({ length: pages }, (_, i) => ({ name, page: i + 1 })),
  );
  return all[all.findIndex(({ name, page }) => name === state.show.lesson && page === state.show.page) + way];
}

/** @param {number} way */
export function turnPage(way) {
  const next = neighbour(way);
  if (next) attempt(() => openLesson(next.name, next.page));
}

export function lessonCard() {
  const { lesson } = state;
  const { lessons } = state.words.catalog;
  const index = lessons.findIndex(({ name }) => name === state.show.lesson);
  if (!lesson || index < 0) return status("lesson")[1];
  const changed = state.scene !== state.loaded;
  return h(
    "section.lesson",
    { "aria-live": "polite" },
    h(
      "div.heading",
      null,
      h("h2", null, `${index + 1}. ${lessons[index].title}`),
      h("span.note.grow", null, `${state.show.page} / ${lessons[index].pages}`),
      changed && button(t("reset_lesson"), () => turnPage(0), { title: t("lesson_changed") }),
      button(t("previous"), () => turnPage(-1), { disabled: !neighbour(-1) }),
      button(t("next"), () => turnPage(1), { disabled: !neighbour(1), class: state.revealed && "primary" }),
      iconButton("close", t("leave_lesson"), () => show({ lesson: null, page: 1, exercise: false })),
    ),
    h("p", null, lesson.text, " ", changed && h("i.note", null, t("lesson_changed"))),
    h(
      "p.task",
      null,
      h("b", null, lesson.task),
      " ",
      state.revealed ? h("span.answer", null, lesson.answer) : button(t("reveal"), reveal, { class: "primary" }),
    ),
  );
}
