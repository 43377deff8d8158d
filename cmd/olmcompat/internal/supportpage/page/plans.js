"use strict";
// This is the only code that reads data.plans. It only looks plans up, which were worked out when the page was made.
const data = JSON.parse(document.getElementById("data").textContent);

const plans = (() => {
  const stored = data.plans;

  function expand(place) {
    const value = stored.pool[place];
    return Array.isArray(value) ? value.map(expand) : value;
  }

  function find(from, to, strategy, olm) {
    if (from.platform !== stored.platform || to.platform !== stored.platform) return undefined;
    const books = stored.byOrigin[`${from.operand} ${from.release} ${from.stream} ${from.channel}`];
    const goal = stored.goals.indexOf(to.operand);
    const place = books?.[(goal * stored.strategies.length + stored.strategies.indexOf(strategy)) * 2 + Number(olm === "v1")];
    if (place === undefined) return undefined;
    const [[safe, verdict, notes, manifest], list] = expand(place);
    const sections = [];
    for (let rest = list; rest.length > 0; rest = rest[1]) {
      const [steps, title, state, unsupported, notes, tasks] = rest[0];
      sections.push({ steps: Number(steps), title, state, unsupported: Boolean(unsupported), warnings: [], notes, tasks });
    }
    return { safe: Boolean(safe), verdict, notes, manifest, sections };
  }

  function unknownStream(from, strategy) {
    const place = stored.unsure[`${from.operand} ${from.release}`];
    if (from.platform !== stored.platform || place === undefined) return undefined;
    const [stream, ...tasks] = expand(place);
    return { stream, tasks: tasks[stored.strategies.indexOf(strategy)] };
  }

  return { find, unknownStream };
})();
