// The pages work without this. It adds Copy buttons, and searching while you type.

for (const button of document.querySelectorAll("button.copy")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

const field = document.querySelector("input[type=search]");
let pause;

async function search() {
  const words = field.value;
  const address = words.trim() ? `/?${new URLSearchParams({ q: words })}` : "/";
  const reply = await fetch(address);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!reply.ok || words !== field.value) return;
  for (const id of ["count", "results"]) {
    document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
  }
  history.replaceState(null, "", address);
}

field?.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(search, 150);
});
