// Each answer carries the number of its request. Only the page knows which is the latest, so it drops the late ones.
window.gnnrr = {
  latest: 0,
  shown: null,
  ask() {
    return ++this.latest;
  },
  // The values are those of `Demo.build`'s `views`, and then of `panel`.
  views(answer) {
    return ["problem", "judgment", "brief", "downloads"].map((name) => answer?.[name] ?? { __type__: "update" });
  },
  labelled(answer) {
    const same = { __type__: "update" };
    if (answer.request !== this.latest) return [...this.views(null), same, same, same];
    setTimeout(() => {
      const problem = document.querySelector("#problem p");
      (problem ?? document.querySelector("#whose"))?.scrollIntoView({ block: problem ? "center" : "start" });
    }, 300);
    if (!("whose" in answer)) return [...this.views(answer), same, same, same];
    this.shown = answer.whose ? answer.request : null;
    const roles = { ...same, choices: answer.roles, value: [] };
    return [...this.views(answer), answer.whose, roles, { ...same, visible: Boolean(answer.whose) }];
  },
  filtered(answer) {
    return this.views(answer?.request === this.shown ? answer : null);
  },
};
