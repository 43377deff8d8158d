
// These make the page's elements.

const byId = (id) => document.getElementById(id);

// Children that are strings become text, never markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function button(className, label, action) {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", () => action(made));
  return made;
}

function copyButton(pre) {
  const made = button("", "Copy", async () => {
    try {
      await navigator.clipboard.writeText(pre.textContent);
      made.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(pre);
      made.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    setTimeout(() => (made.textContent = "Copy"), 2000);
  });
  made.setAttribute("aria-live", "polite");
  return made;
}

function code(text) {
  const pre = element("pre", "", text);
  return element("div", "code", pre, copyButton(pre));
}

const callout = (tone, heading, text) => element("p", `callout ${tone}`, element("strong", "", heading), text && ` ${text}`);
const noteList = (notes) => notes.length > 0 && element("ul", "notes", ...notes.map((note) => element("li", "", note)));
const show = (id, ...children) => byId(id).replaceChildren(...children.filter(Boolean));
