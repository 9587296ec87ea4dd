// The lesson beside the plot: a few sentences, something to try or predict, and then the answer.

import { lessonChanged, neighbour, turnPage } from "../core/lessons.js";
import { currentLesson } from "../core/picture.js";
import { leaveLesson, reveal } from "../core/playback.js";
import { state } from "../core/store.js";
import { t } from "../core/text.js";
import { button, iconButton, status } from "./controls.js";
import { h } from "./dom.js";

let changed = false;

export function lessonCard() {
  const lesson = currentLesson();
  const { lessons } = state.words.catalog;
  const index = lessons.findIndex(({ name }) => name === state.show.lesson);
  if (!lesson || index < 0) return status("lesson")[1];
  const { page, revealed } = state.show;
  if (!state.dragging) changed = lessonChanged(); // its note would push away the slider that is held
  const answer = h("span.answer", null, changed && h("i.note", null, t("answer_of_original"), " "), lesson.answer);
  return h(
    "section.lesson",
    { "aria-live": "polite" },
    h(
      "div.heading",
      null,
      h("h2", null, `${index + 1}. ${lessons[index].title}`),
      h(
        "div.turns",
        null,
        h("span.note.grow", null, `${page} / ${lessons[index].pages}`),
        changed && button(t("reset_lesson"), () => turnPage(0), { title: t("lesson_changed") }),
        button(t("previous"), () => turnPage(-1), { disabled: !neighbour(-1) }),
        button(t("next"), () => turnPage(1), { disabled: !neighbour(1), class: revealed && "primary" }),
        iconButton("close", t("leave_lesson"), leaveLesson),
      ),
    ),
    h("p", null, lesson.text, " ", changed && h("i.note", null, t("lesson_changed"))),
    h(
      "p.task",
      null,
      h("b", null, lesson.task),
      " ",
      revealed ? answer : button(t("reveal"), reveal, { class: "primary" }),
    ),
  );
}
