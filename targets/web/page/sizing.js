import { element, filler, number, paragraph } from "./parts.js";

export function showSizing(section, ask) {
  const form = section.querySelector("form");
  const fill = filler(section);

  function update() {
    const request = { question: form.elements.question.value };
    for (const label of form.querySelectorAll("[data-for]")) {
      label.hidden = label.dataset.for !== request.question;
      request[label.control.name] = label.control.value;
    }
    const { choices, problem } = ask(request);
    fill(".choices", problem ? element("p", "problem", problem) : choices.map(choice));
  }

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
}

function choice({ name, rust, bytes, note }) {
  if (!rust) return element("div", "choice", element("b", "", name), paragraph(note));
  const code = element("code", "", rust);
  const copy = element("button", "", "Copy");
  copy.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(rust);
      copy.textContent = "Copied";
    } catch {
      // A page served without TLS has no clipboard.
      getSelection().selectAllChildren(code);
      copy.textContent = "Selected";
    }
  });
  return element("div", "choice", code, copy, paragraph(element("b", "bytes", `${number(bytes)} bytes`), `. ${note}`));
}
