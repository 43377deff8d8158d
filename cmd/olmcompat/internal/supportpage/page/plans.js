"use strict";
// This is the only code that reads data.plans, whose form plans.go describes. It makes no choice of its own: the
// planner has worked out the next steps from every state to every goal, and this goes from one to the next.
const data = JSON.parse(document.getElementById("data").textContent);

const plans = (() => {
  const { groups, pool } = data.plans;
  const missing = -1;
  const startFields = ["platform", "operand", "release", "stream", "channel"];

  // Each level of a tree holds a first value, and then in turn a number at which the value changes and the new value.
  function lookUp(tree, numbers) {
    let value = tree;
    for (const number of numbers) {
      if (value === missing || number === missing) return missing;
      const runs = pool[value];
      let i = 0;
      while (i + 1 < runs.length && runs[i + 1] <= number) i += 2;
      value = runs[i];
    }
    return value;
  }

  const groupOf = (from) => groups.find((group) => group.names[0].includes(from.platform));
  const numbersOf = (group, from) => startFields.map((field, i) => group.names[i].indexOf(from[field]));
  const linkKey = ([release, operand, platform, channel, stream], stage) => [platform, operand, release, stream, channel, stage];
  const texts = (list) => pool[list].map((text) => pool[text]);
  const tasks = (list) => pool[list].map((task) => [pool[pool[task][0]], texts(pool[task][1])]);

  // A state has a number and a description for each of its parts. A change is the part, its number and its description.
  function change(state, changes) {
    for (let i = 0; i < changes.length; i += 3) {
      state.numbers[changes[i]] = changes[i + 1];
      state.parts[changes[i]] = pool[changes[i + 2]];
    }
  }

  // section also moves the state on, unless there is none to describe.
  function section(stored, storedNotes, state) {
    const [steps, title, warnings, taskList, ...changes] = pool[stored];
    const [unsupported, notes] = pool[storedNotes];
    if (state) change(state, changes);
    return {
      steps, title: pool[title], state: state?.parts.filter(Boolean).join(", ") ?? "", unsupported: Boolean(unsupported),
      warnings: texts(warnings), notes: texts(notes), tasks: tasks(taskList),
    };
  }

  // locate returns where a plan is stored, or undefined if the page has none.
  function locate(from, to, strategy, olm) {
    const group = groupOf(from);
    if (!group) return undefined;
    const [way, start, goal] = [group.ways[`${strategy} ${olm}`], numbersOf(group, from), group.goals.indexOf(`${to.operand} ${to.platform}`)];
    return lookUp(way.starts[0], [...start, goal]) === missing ? undefined : { group, way, start, goal };
  }

  const has = (from, to, strategy, olm) => locate(from, to, strategy, olm) !== undefined;

  function find(from, to, strategy, olm) {
    const { group, way, start, goal } = locate(from, to, strategy, olm) ?? {};
    if (!group) return undefined;
    const [, firstStage, openingNotes, opening, ending] = way.starts.map((tree) => lookUp(tree, [...start, goal]));
    const state = { numbers: [], parts: [] };
    for (const tree of group.startState) change(state, pool[lookUp(tree, start)]);
    const sections = [section(opening, pool[openingNotes][0], state)];
    for (let stage = firstStage; ;) {
      const [leg, legNotes, nextStage] = way.links.map((tree) => lookUp(tree, [...linkKey(state.numbers, stage), goal]));
      if (leg === missing) break;
      sections.push(...pool[leg].map((stored, i) => section(stored, pool[legNotes][i], state)));
      stage = nextStage;
    }
    const [safe, verdict, notes, manifest, last] = pool[ending];
    sections.push(...pool[last].map((pair) => section(...pool[pair])));
    const steps = sections.reduce((sum, s) => sum + s.steps, 0);
    const unsupported = sections.filter((s) => s.steps > 0 && s.unsupported).length;
    return {
      safe: Boolean(safe),
      verdict: pool[verdict].replace("{steps}", `${steps} ${steps === 1 ? "step" : "steps"}`).replace("{unsupported}", unsupported),
      notes: [...texts(notes), ...texts(pool[openingNotes][1])],
      manifest: pool[manifest],
      sections,
    };
  }

  // choices returns the values of a field, "stream" or "channel", with which the page has some plan from the start's
  // earlier fields. A plan can lead to a channel or a stream that its release is not listed with.
  function choices(from, field, strategy, olm) {
    const group = groupOf(from);
    if (!group) return [];
    const level = startFields.indexOf(field);
    const tree = lookUp(group.ways[`${strategy} ${olm}`].starts[0], numbersOf(group, from).slice(0, level));
    return group.names[level].filter((_, number) => lookUp(tree, [number]) !== missing);
  }

  function unknownStream(from, strategy) {
    const group = groupOf(from);
    const stored = group ? lookUp(group.unknownStream[strategy], numbersOf(group, from).slice(0, 3)) : missing;
    return stored === missing ? undefined : { stream: pool[pool[stored][0]], tasks: tasks(pool[stored][1]) };
  }

  return { has, find, choices, unknownStream };
})();
